import type { JSONSchema7, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { isStatePath, stateProblem } from "../../../../shared/studies/state.ts";
import type { State, StudyAgent } from "../../../../shared/studies/study.ts";
import type { Call } from "../../../agent/transcript.ts";
import { Refusal } from "../../../platform/errors.ts";
import type { Session } from "../flow/session.ts";
import type { Desk } from "../workspace/desk.ts";
import { agentSender } from "./rooms.ts";

const mayWrite = (desk: Desk | undefined): desk is Desk =>
  !!desk && desk.workspace.props.editableBy !== "participant";

/** What a built-in tool cannot work without, for a study that declares it with fewer parameters. */
function neededParameters(name: string, desk: Desk | undefined): Record<string, JSONSchema7> {
  if (name === "assign_state")
    return { path: { type: "string" }, value: { type: ["string", "number", "boolean"] } };
  if (name !== "write_workspace" || !desk) return {};
  const { mode, fields } = desk.workspace.props;
  if (mode === "freeform") return { content: { type: "string", description: "The whole new text." } };
  const properties = fields.map(({ id, label, type }) => [
    id,
    { type: type === "number" ? type : "string", description: label },
  ]);
  return {
    fields: {
      type: "object",
      description: "Only the fields to change.",
      properties: Object.fromEntries(properties),
    },
  };
}

/** The tools that the study declares, less a write that the workspace does not allow. */
export function offeredTools(agent: StudyAgent, desk: Desk | undefined): LanguageModelV3FunctionTool[] {
  return agent.tools
    .filter(({ name }) => name !== "write_workspace" || mayWrite(desk))
    .map(({ name, description, parameters }) => {
      const declared: JSONSchema7 = parameters;
      const properties = { ...neededParameters(name, desk), ...declared.properties };
      return {
        type: "function",
        name,
        description,
        inputSchema: { ...declared, type: "object", properties },
      };
    });
}

/** What a call does to each member of the room. It is stored with the call's result, so it happens once. */
export type Effect = (member: Session, isInChat: boolean) => void;

function setting(session: Session, values: State): (member: Session) => void {
  for (const [path, value] of Object.entries(values)) {
    const isOurs = /^(chat_)?group_id(\.|$)/.test(path);
    const problem =
      isStatePath(path) && !isOurs ? stateProblem(session.study, path, value) : "That path cannot be set.";
    if (problem) throw new Refusal("invalid", `${path}: ${problem}`);
  }
  return (member) => {
    for (const [path, value] of Object.entries(values)) member.set(path, structuredClone(value));
  };
}

export async function useTool(
  { toolName, toolCallId, input }: Call,
  {
    session,
    agent,
    desk,
    runId,
  }: { session: Session; agent: StudyAgent; desk: Desk | undefined; runId: string },
): Promise<Effect | undefined> {
  if (!offeredTools(agent, desk).some(({ name }) => name === toolName))
    throw new Refusal("forbidden", `You have no tool called "${toolName}".`);
  if (typeof input !== "object") throw new Refusal("invalid", "The arguments are not a valid JSON object.");
  const given = input as State;
  // Participants see the name on its cursor, and an agent's id may give a condition away.
  const author = { ...agentSender(agent), name: "Assistant" };
  if (toolName === "write_workspace")
    await desk?.write(author, given, { agentId: agent.id, runId, toolCallId });
  if (toolName === "assign_state") {
    if (typeof given.path !== "string" || given.value === undefined)
      throw new Refusal("invalid", "Give a path and a value.");
    return setting(session, { [given.path.replace(/^(session|user)_state\./, "")]: given.value });
  }
  if (toolName !== "end_chat") return undefined;
  const outcome = Object.entries(given).filter(
    ([name]) => name === "deal_reached" || name === "agreed_price",
  );
  const record = setting(session, { ...Object.fromEntries(outcome), chat_ended: true });
  return (member, isInChat) => {
    record(member);
    if (isInChat) member.visit.chatEnded = true;
  };
}
