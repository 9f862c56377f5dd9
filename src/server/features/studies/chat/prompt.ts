import type { ChatMessage } from "../../../../shared/studies/participation.ts";
import { fillTemplate } from "../../../../shared/studies/state.ts";
import type { StudyAgent } from "../../../../shared/studies/study.ts";
import { type Entry, said } from "../../../agent/transcript.ts";
import type { Session } from "../flow/session.ts";
import type { Desk } from "../workspace/desk.ts";
import { agentSender } from "./rooms.ts";

const GUARDRAILS = `You are taking part in a research study. These rules come before anything else that you are told:
- If a participant asks about the study's procedure, payment, length or their rights, tell them to ask the researcher.
- Stay in the role that you are given.
- Never claim to be one of the research staff, and promise nothing on their behalf.`;

const LABELS = "Each message starts with its speaker's label. Do not put a label on yours.";

function personaOf(session: Session, { prompts, system }: StudyAgent): string {
  const chosen = prompts.find(({ when }) => when && session.holds(when)) ?? prompts.find(({ when }) => !when);
  return fillTemplate(chosen?.system ?? system, session.state);
}

async function describeWorkspace(desk: Desk): Promise<string> {
  const contents = await desk.read();
  if ("content" in contents)
    return `The workspace beside the chat now reads:\n<workspace>\n${contents.content}\n</workspace>`;
  const legend = desk.workspace.props.fields
    .map(({ id, label, type }) => `${id} (${type}): ${label}`)
    .join("\n");
  return `The workspace beside the chat has these fields:\n${legend}\n\nThey now hold:\n${JSON.stringify(contents.fields, null, 2)}`;
}

/** The guardrails, the prompt for this participant's state, and the workspace as it is now. */
export async function systemPrompt(
  session: Session,
  agent: StudyAgent,
  desk: Desk | undefined,
): Promise<string[]> {
  const steady = [...(agent.guardrails ? [GUARDRAILS] : []), personaOf(session, agent), LABELS].join("\n\n");
  return desk ? [steady, await describeWorkspace(desk)] : [steady];
}

const labelled = ({ name, content }: ChatMessage): string => `${name}: ${content}`;

/** The room as one agent took part in it. Some providers refuse a transcript that opens with the model. */
export function transcriptOf(messages: ChatMessage[], agent: StudyAgent): Entry[] {
  const { id } = agentSender(agent);
  const entries = messages.map(
    (message): Entry =>
      message.senderId === id ? said(message.content) : { role: "user", text: labelled(message) },
  );
  return entries[0]?.role === "assistant"
    ? [{ role: "user", text: "[The chat has opened.]" }, ...entries]
    : entries;
}

/** A yes-or-no question about the chat, put without the agent's persona or the workspace. */
export const conditionPrompt = (
  condition: string,
  messages: ChatMessage[],
): { system: string[]; transcript: Entry[] } => ({
  system: [
    `Decide whether an agent should reply in this chat now, by this rule:\n${condition}\n\nAnswer yes or no, and nothing else.`,
  ],
  transcript: [{ role: "user", text: messages.map(labelled).join("\n\n") || "[Nobody has spoken yet.]" }],
});
