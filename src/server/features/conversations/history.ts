import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Message } from "../../../shared/conversations.ts";
import { runLoop } from "../../agent/loop.ts";
import { type Entry, opensTurn, said, sizeOf } from "../../agent/transcript.ts";
import type { Db } from "../../platform/database.ts";
import { type Exposure, type Onlooker, sightOf, union } from "./exposure.ts";
import { readersOfChat } from "./guard.ts";
import { type Conversation, parseRun, type RunRecord } from "./records.ts";
import type { Run } from "./run.ts";
import { followPages } from "./used-pages.ts";

/** Past either, the older turns are summarised, down to about a third of it. */
const LONG = { chars: 120_000, turns: 60 };
const WITHHELD = "[This answer is withheld: it used pages that not everyone here can open.]";
const UNFINISHED = "[This turn was not finished.]";
const UNDONE = "[The changes of that turn have been undone.]";
const SUMMARISE =
  "Summarise this conversation for the assistant that will carry it on. Keep who asked for what, decisions, facts, names, numbers, links to pages, and whatever is still open. Write at most 800 words, and nothing but the summary.";

interface Summary {
  text: string;
  exposure: Exposure;
}

export interface History {
  summary: Entry[];
  /** `gist` is the question and the answer, without tools. */
  turns: { runId: string; entries: Entry[]; gist: string }[];
  /** The scopes behind all of it. */
  scopes: string[];
}

export const NO_HISTORY: History = { summary: [], turns: [], scopes: [] };

export const attributed = ({ sender, content }: Pick<Message, "sender" | "content">): string =>
  `${sender.name}: ${content}`;

/** The start of a message as one line of at most `chars`, without its links' addresses, cut between words if it can be. */
export function firstWords(content: string, chars: number): string {
  const plain = content
    .trim()
    .slice(0, 2000)
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/\s+/g, " ");
  if (plain.length <= chars) return plain.toWellFormed();
  return `${plain
    .slice(0, chars - 1)
    .replace(/ \S{0,20}$|[\ud800-\udbff]$/, "")
    .toWellFormed()}…`;
}

/** A turn's transcript: what was attached to its question, the question, and the agent's steps. */
export const withQuestion = (text: string, entries: Entry[]): Entry[] => [
  ...entries.filter(opensTurn),
  { role: "user", text },
  ...entries.filter((entry) => !opensTurn(entry)),
];

export async function loadEntries(db: Db, runIds: string[], callId = ""): Promise<Map<string, Entry[]>> {
  const entries = new Map(runIds.map((id): [string, Entry[]] => [id, []]));
  if (runIds.length === 0) return entries;
  const rows = await db
    .selectFrom("runEntries")
    .select(["runId", "entry"])
    .where("runId", "in", runIds)
    .where("callId", "=", callId)
    .orderBy("position")
    .execute();
  for (const { runId, entry } of rows) entries.get(runId)?.push(JSON.parse(entry));
  return entries;
}

/** A thread's turns before event `before`, as far as everyone that the model answers for may see them. */
async function loadHistory(
  db: Db,
  { conversationId, thread, before }: { conversationId: string; thread: number; before: number },
  readers: Onlooker,
): Promise<History> {
  const earlier = db
    .selectFrom("runs")
    .where("conversationId", "=", conversationId)
    .where("thread", "=", thread)
    .where("seq", "<", before)
    .orderBy("seq", "desc")
    .limit(2 * LONG.turns);
  const summaries = (await earlier.select(["seq", "summary"]).execute()).flatMap(({ seq, summary }) => {
    const found: Summary | null = JSON.parse(summary ?? "null");
    return found ? [{ ...found, conversationId, thread, seq }] : [];
  });
  await followPages(db, summaries);
  const summary = summaries.find(({ exposure }) => sightOf(exposure, readers) !== "hidden");
  const rows = await earlier
    .selectAll()
    .where("seq", ">", summary?.seq ?? 0)
    .execute();
  const runs = rows.filter(({ fate }) => fate !== "retried").map(parseRun);
  await followPages(db, runs);
  const sights = new Map(runs.map((run) => [run, sightOf(run.exposure, readers)]));
  const steps = await loadEntries(
    db,
    runs.filter((run) => sights.get(run) === "full").map((run) => run.id),
  );

  const turns = runs.reverse().map((run) => {
    const question = attributed(run.request.question);
    const answer = sights.get(run) === "hidden" ? WITHHELD : (run.answer ?? "");
    const entries = withQuestion(question, steps.get(run.id) ?? [said(answer)]);
    if (run.state !== "completed") entries.push(said(UNFINISHED));
    if (run.fate === "undone") entries.push({ role: "user", text: UNDONE });
    return { runId: run.id, entries, gist: `${question}\n\nAssistant: ${answer}` };
  });
  const used = [...runs.filter((run) => sights.get(run) !== "hidden"), ...(summary ? [summary] : [])];
  return {
    summary: summary ? [{ role: "user", text: `[A summary of the earlier turns]\n${summary.text}` }] : [],
    turns,
    scopes: union(...used.flatMap(({ exposure }) => [exposure.scopes, exposure.inherited])),
  };
}

/** The turns before a run in its own thread, or all of the current thread of `another` conversation. */
export async function historyFor(run: Run, another?: Conversation): Promise<History> {
  const { record } = run;
  const { db } = run.services;
  const reach = await run.reach();
  const turns = another
    ? { conversationId: another.id, thread: another.thread, before: another.seq + 1 }
    : { conversationId: record.conversationId, thread: record.thread, before: record.seq };
  return loadHistory(db, turns, { rights: reach.open, userIds: await readersOfChat(db, reach, record) });
}

/** The turns that are due to be summarised, which never include the newest. */
export function oldTurns({ turns }: History): History["turns"] {
  const sizes = turns.map((turn) => sizeOf(turn.entries));
  let chars = sizes.reduce((sum, size) => sum + size, 0);
  if (chars <= LONG.chars && turns.length <= LONG.turns) return [];
  let count = 0;
  while (count < turns.length - 1 && (chars > LONG.chars / 3 || turns.length - count > LONG.turns / 3))
    chars -= sizes[count++] ?? 0;
  return turns.slice(0, count);
}

/** Summarises answers only, never tool results, so that whoever may see the answers may see the summary. */
export async function summarise(
  db: Db,
  run: RunRecord,
  history: History,
  { model, signal }: { model: LanguageModelV3; signal: AbortSignal },
): Promise<void> {
  const turns = oldTurns(history);
  const share = Math.floor((2 * LONG.chars) / turns.length);
  const gists = turns.map(({ gist }): Entry => ({ role: "user", text: gist.slice(0, share).toWellFormed() }));
  const text = await runLoop({
    model,
    system: [SUMMARISE],
    transcript: [...history.summary, ...gists],
    tools: [],
    execute: async () => ({ text: "There are no tools here. Write the summary.", failed: true }),
    emit() {},
    spent: run.progress.spent,
    signal,
  });
  const summary: Summary = { text, exposure: { ...run.exposure, scopes: [], inherited: history.scopes } };
  await db
    .updateTable("runs")
    .set({ summary: JSON.stringify(summary) })
    .where("id", "=", turns.at(-1)?.runId ?? "")
    .execute();
}
