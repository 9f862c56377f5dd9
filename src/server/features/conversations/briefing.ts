import type { LanguageModelV3 } from "@ai-sdk/provider";
import { linkedPageId } from "../../../shared/links.ts";
import { TurnFailure } from "../../agent/budget.ts";
import type { Entry, Shown } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import { type Agent, loadAgent } from "../agents/config.ts";
import { instructions, toolsFor } from "../agents/roles.ts";
import { buildContext } from "../context/context.ts";
import { resolveModel, userDefault } from "../models/resolve.ts";
import { type Context, invoke, type Tool } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { mayRead } from "../pages/text.ts";
import { expose, NeedsApproval, readersOfChat } from "./guard.ts";
import { attributed, type History, loadEntries, loadHistory, withQuestion } from "./history.ts";
import { conversationOf } from "./records.ts";
import type { Assignment, Run } from "./run.ts";
import { resultOf } from "./tools.ts";

/** How much of the pages mentioned in a message goes with it. The agent can read the others. */
const MENTIONS = { pages: 10, chars: 70_000 };
const NO_HISTORY: History = { summary: [], turns: [], scopes: [] };

/** All that an agent's model is sent. */
export interface Briefing {
  agent: Agent;
  system: string[];
  transcript: Entry[];
  tools: Tool[];
  history: History;
  /** The part of the transcript that is this assignment's own, and how much of that is stored already. */
  entries: Entry[];
  stored: number;
}

export async function chooseModel({ services, record }: Run, agent: Agent): Promise<LanguageModelV3> {
  const { db } = services;
  const drive = db.selectFrom("drives").select(["aiProvider", "aiModel"]).where("id", "=", agent.driveId);
  const choices = [agent.config, await drive.executeTakeFirst(), await userDefault(db, record.askerId)];
  try {
    return (await resolveModel(services, choices)).model;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new TurnFailure(error.code === "provider_failed" ? error.code : "no_model", error.message);
  }
}

/** Gives nothing for a page that the run may not open, and tells the asker if they could have. */
async function ifOpen<T>(run: Run, what: string, read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof NeedsApproval)
      run.note(`Not everyone in this chat can open ${what}, so the agent has to ask you before it reads it.`);
    else if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

/** The pages that the question mentions, and word of the page that is open beside the chat. */
async function attachments(run: Run, context: Context): Promise<Entry[]> {
  const { question, pageContext } = run.record.request;
  const texts: string[] = [];
  const shown: Shown[] = [];
  const reader = context.runs.tools.find(({ name }) => name === "read_page");
  const links = [...question.content.matchAll(/\]\((\/[^\s()]{1,200})\)/g)];
  const mentioned = new Set(links.flatMap(([, url = ""]) => linkedPageId(url) ?? []));
  let room = MENTIONS.chars;
  for (const pageId of [...mentioned].slice(0, MENTIONS.pages)) {
    const page =
      reader && (await ifOpen(run, "a page that you mentioned", invoke(reader, context, { pageId })));
    const result = reader && page ? resultOf(reader, page) : undefined;
    if (!result || result.text.length > room) continue;
    room -= result.text.length;
    texts.push(`[A page that the next message mentions, as read_page gives it]\n${result.text}`);
    shown.push(...(result.shown ?? []));
    run.used(page);
  }
  const open =
    pageContext && (await ifOpen(run, "the page beside it", describePage(context, pageContext.pageId)));
  if (open) {
    const { id, title, type, path } = open;
    const about = JSON.stringify({ id, title, type, path, selection: pageContext.selection });
    texts.push(`[The page that ${question.sender.name} has open beside this chat]\n${about}`);
  }
  return texts.length > 0 ? [{ role: "user", text: texts.join("\n\n"), shown }] : [];
}

/**
 * Gathers what a model is sent, steadiest first so that prompt caches hit: instructions, the agent's
 * surroundings, the history, and only then what depends on the question. It stores nothing.
 */
export async function brief(run: Run, assignment: Assignment): Promise<Briefing> {
  const { services, record } = run;
  const { db } = services;
  const { callId, question } = assignment;
  const reach = await run.reach();
  const agent = await loadAgent(run.context(reach), assignment.agentId);
  const context = run.context(reach, agent);
  const userIds = await readersOfChat(db, reach, record);
  // Whoever joins during a pause has been released nothing that the run read before it.
  if (record.exposure.audience.length === 0) expose(record, "audience", userIds);

  const entries = (await loadEntries(db, [record.id], callId)).get(record.id) ?? [];
  const stored = entries.length;
  const system = [instructions(agent, assignment.depth > 1)];
  const latest = [`[Today is ${new Date().toISOString().slice(0, 10)}.]`];
  let history = NO_HISTORY;
  if (mayRead(context)) {
    const own = !callId && run.conversation.pageId;
    const { id, thread, seq } = own ? run.conversation : await conversationOf(db, agent.id);
    const turns = own
      ? { conversationId: id, thread: record.thread, before: record.seq }
      : { conversationId: id, thread, before: seq + 1 };
    const [around, past] = await Promise.all([
      buildContext(context, agent, question.content),
      loadHistory(db, turns, { rights: reach.open, userIds }),
    ]);
    history = past;
    expose(record, "inherited", history.scopes);
    system.push(around.stable);
    run.quoted.push(...around.pages.map(({ id }) => id));
    if (around.relevant) latest.unshift(around.relevant);
    if (!callId) record.progress.offered = around.pages.map(({ id, title }) => ({ id, title }));
    if (!callId && stored === 0) entries.push(...(await attachments(run, context)));
    if (!callId && history.turns.length === 0 && (await run.hasClosedPages(reach, agent.driveId)))
      run.note("This drive has pages that not everyone in this chat can open. The agent was not shown them.");
  }
  const transcript: Entry[] = [
    ...history.summary,
    ...history.turns.flatMap((turn) => turn.entries),
    { role: "user", text: latest.join("\n\n") },
    ...withQuestion(attributed(question), entries),
  ];
  const tools = toolsFor(services.runs.tools, agent.config, context.actor, assignment.effects);
  return { agent, system, transcript, tools, history, entries, stored };
}
