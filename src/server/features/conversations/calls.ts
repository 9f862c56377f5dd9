import { z } from "zod";
import { PageRef, Strip, type ToolCall } from "../../../shared/conversations.ts";
import { LibraryResults } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { statusLine } from "../../../shared/tool-wording.ts";
import { TurnFailure } from "../../agent/budget.ts";
import type { Call, Entry, Result } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { type AgentTool, type Context, invoke, parseInput } from "../operation.ts";
import { NeedsApproval, type Reach } from "./guard.ts";
import type { Assignment, Run } from "./run.ts";
import { abridge, completeInput, resultOf, resultOfRefusal } from "./tools.ts";

/** Unwinds a run that has a card to show. */
export class Paused extends Error {}

type Consult = (run: Run, assignment: Assignment) => Promise<string>;

const Listing = z.object({ items: z.array(z.unknown()) });
const Search = Strip.pick({ bucketId: true, parentId: true, sort: true }).extend({
  query: z.string().default(""),
});
const Subject = z
  .object({ pageId: z.string(), fileId: z.string(), agentId: z.string(), driveId: z.string() })
  .partial();

/** Repeats a list or search with all the asker's rights, only to tell them if it left something out. */
async function noteIfMore(
  run: Run,
  reach: Reach,
  tool: AgentTool,
  context: Context,
  input: object,
): Promise<void> {
  const note =
    "There was more, in pages that not everyone in this chat can open. Mention one to let the agent ask for it.";
  if (run.record.progress.notes.includes(note)) return;
  if (!(await run.hasClosedPages(reach, Subject.safeParse(input).data?.driveId))) return;
  const read = (scopeIds: Iterable<string>): void => {
    if ([...scopeIds].some((id) => !reach.open.has(id))) run.note(note);
  };
  const wide = {
    ...context,
    actor: { ...context.actor, rights: reach.own },
    turn: { read, async changed() {} },
  };
  await invoke(tool, wide, input).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
}

/** The title of the page that a call names, if the run has read its scope and so may show it. */
async function subjectOf(run: Run, input: unknown): Promise<PageRef | undefined> {
  const { pageId, fileId, agentId } = Subject.safeParse(input).data ?? {};
  const id = pageId ?? fileId ?? agentId;
  if (!id || !/^\w+$/.test(id)) return undefined;
  const pages = run.services.db.selectFrom("pages").select(["title", "scopeId"]);
  const page = await pages.where("id", "=", id).executeTakeFirst();
  return page && run.record.exposure.scopes.includes(page.scopeId) ? { id, title: page.title } : undefined;
}

/** Runs an operation for an agent, under its settings and the asker's rights as they are now. */
async function perform(
  run: Run,
  assignment: Assignment,
  call: Call & { callId: string },
  { transcript, consult }: { transcript: Entry[]; consult: Consult },
): Promise<{ tool: AgentTool; input: object; output: unknown }> {
  const { services, record } = run;
  const { progress } = record;
  const { callId, toolName } = call;
  if (progress.declinedCalls.includes(callId))
    throw new Refusal("forbidden", "The person who asked declined this. Do not try it another way.");
  const reach = await run.reach();
  const agent = await assignment.kind.agent(run, assignment, run.context(reach));
  const context = run.context(reach, agent);
  const { tools, defaults } = agent;
  const tool = tools.find(({ name }) => name === toolName);
  if (!tool) {
    const names = tools.map(({ name }) => name).join(", ") || "none";
    throw new Refusal("forbidden", `You have no tool called "${toolName}". Your tools: ${names}.`);
  }
  const input = await completeInput(context, tool, call.input, { defaults, transcript });

  if (tool.effect === "destructive") {
    const summary = (await tool.affects?.(context, parseInput(tool.input, input))) ?? tool.description;
    // The yes was to what the card said. If more would be affected by now, it asks again.
    const permit = { call: `${callId} ${summary}` };
    if (!progress.approvedCalls.includes(permit.call))
      throw new NeedsApproval("destructive", summary, permit);
  }
  if (tool.effect !== "read") {
    await services.db
      .insertInto("authors")
      .values({ ...context.actor.author, askedBy: record.askerId })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  context.turn.hasTool = (wanted) => tools.some(({ name }) => name === wanted);
  context.turn.consult = async (target, content) => {
    if (assignment.depth >= LIMITS.turn.agents) {
      const limit = `Consultations go at most ${LIMITS.turn.agents} agents deep, and you are at that depth.`;
      throw new Refusal("too_large", `${limit} Answer with what you have.`);
    }
    run.tell({
      name: "tool",
      data: { runId: record.id, callId, name: toolName, state: "running", page: target },
    });
    return consult(run, {
      kind: services.runs.kind("chat"),
      agentId: target.id,
      question: { sender: { id: agent.id, name: agent.title, kind: "agent" }, content },
      callId,
      depth: assignment.depth + 1,
      effects: new Set(tools.map(({ effect }) => effect)),
    }).catch((error: unknown) => {
      // The other agent's model failing is this call's failure, not the turn's.
      if (!(error instanceof TurnFailure) || !["no_model", "provider_failed", "cap"].includes(error.code))
        throw error;
      throw new Refusal("provider_failed", error.message);
    });
  };
  const output = await invoke(tool, context, input);
  if (tool.effect === "read" && Listing.safeParse(output).success)
    await noteIfMore(run, reach, tool, context, input);
  if (tool.effect === "read") run.used(output);
  return { tool, input, output };
}

/** Gives a model's call its result, tells the conversation of it, and pauses the run if it needs a yes. */
export async function executeCall(
  run: Run,
  assignment: Assignment,
  call: Call,
  more: { transcript: Entry[]; consult: Consult },
): Promise<Result> {
  const { record } = run;
  const runId = record.id;
  const parentCallId = assignment.callId || undefined;
  const callId = parentCallId ? `${parentCallId}/${call.toolCallId}` : call.toolCallId;
  const tell = (fields: Omit<ToolCall, "callId" | "name">): void =>
    run.tell({ name: "tool", data: { runId, callId, parentCallId, name: call.toolName, ...fields } });
  const begun = { input: abridge(call.input), page: await subjectOf(run, call.input) };
  tell({ state: "running", ...begun });
  if (assignment.kind.statusLines)
    run.tell({ name: "status", data: { runId, text: statusLine({ name: call.toolName, ...begun }) } });
  await run.commit();

  try {
    const { tool, input, output } = await perform(run, assignment, { ...call, callId }, more);
    const page = (await subjectOf(run, call.input)) ?? PageRef.safeParse(output).data;
    tell({ state: "done", output: tool.group === "agents" ? output : abridge(output), page });
    const found = parentCallId ? undefined : LibraryResults.safeParse(output).data;
    if (found) run.found({ ...Search.parse(input), files: found.items, total: found.total });
    return resultOf(tool, output);
  } catch (error) {
    if (error instanceof Refusal) {
      tell({ state: "error", error: error.message, page: await subjectOf(run, call.input) });
      return resultOfRefusal(error, call.input);
    }
    if (!(error instanceof NeedsApproval)) throw error;
    if (record.request.unattended) {
      const message = "This needs a person's approval, and nobody is here to give it. Say so in your answer.";
      run.note(error.message);
      tell({ state: "error", error: message });
      return { text: JSON.stringify({ error: { code: "needs_approval", message } }), failed: true };
    }
    const card = { confirmId: newId(), reason: error.reason, summary: error.message };
    record.progress.card = { ...card, callId, permit: error.permit };
    throw new Paused();
  }
}
