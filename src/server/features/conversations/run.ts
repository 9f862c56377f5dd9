import { type ConversationEvent, type Message, PageRef, type Strip } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Effect } from "../../access/actor.ts";
import { visible } from "../../access/rights.ts";
import type { Entry } from "../../agent/transcript.ts";
import type { Context } from "../operation.ts";
import type { Services } from "../services.ts";
import type { Turn } from "../turn.ts";
import { untoldChanges } from "./changes.ts";
import { union } from "./exposure.ts";
import { guardedContext, loadReach, type Reach } from "./guard.ts";
import type { RunKind } from "./kind.ts";
import { type Conversation, type RunRecord, saveRun } from "./records.ts";
import { idsIn, recordUsedPages } from "./used-pages.ts";

/** One agent's part in a run: the turn's own question, or one that another agent has put to it. */
export interface Assignment {
  kind: RunKind;
  agentId: string;
  question: Pick<Message, "sender" | "content">;
  /** The call that consults it; empty for the turn's own agent. */
  callId: string;
  depth: number;
  /** The ceiling that the agents above it have set. */
  effects?: ReadonlySet<Effect>;
}

/** A turn while it is at work. All that must outlast a pause is in `record`. */
export class Run {
  readonly services: Services;
  readonly conversation: Conversation;
  readonly record: RunRecord;
  readonly signal: AbortSignal;
  /** Events that go with the next commit. */
  readonly #unsent: ConversationEvent[] = [];
  /** The pages quoted in a context, until the next commit records them. */
  readonly quoted: string[] = [];

  constructor(services: Services, conversation: Conversation, record: RunRecord, signal: AbortSignal) {
    this.services = services;
    this.conversation = conversation;
    this.record = record;
    this.signal = signal;
  }

  get assignment(): Assignment {
    const { kind, agentId, question } = this.record.request;
    return { kind: this.services.runs.kind(kind), agentId, question, callId: "", depth: 1 };
  }

  /** Loaded afresh for every call, so that a change of access holds at once. */
  reach(): Promise<Reach> {
    return loadReach(this.services.db, this.conversation, this.record);
  }

  context(reach: Reach, agent = { id: this.record.request.agentId, title: "" }): Context & { turn: Turn } {
    const { id, request } = this.record;
    const authorId = agent.id === request.agentId ? id : `${id}.${agent.id}`;
    return guardedContext(this.services, this.record, reach, {
      id: authorId,
      name: agent.title,
      kind: "agent",
    });
  }

  /** Whether the asker can open something, in one drive or in any, that the run cannot. */
  async hasClosedPages({ open, own }: Reach, driveId?: string): Promise<boolean> {
    const closed = new Map([...own].filter(([id]) => !open.has(id)));
    if (closed.size === 0 || !driveId || closed.has(driveId)) return closed.size > 0;
    const pages = await this.services.db
      .selectFrom("pages")
      .select(["driveId", "trashedAt"])
      .where(visible(closed, "pages.id"))
      .execute();
    return pages.some((page) => page.driveId === driveId && page.trashedAt === null);
  }

  /** Tells the asker something, privately and once. */
  note(text: string): void {
    const { id, progress } = this.record;
    if (progress.notes.includes(text)) return;
    progress.notes.push(text);
    this.tell({ name: "note", data: { runId: id, text } });
  }

  /** Counts a page that was read among the answer's sources. */
  used(output: unknown): void {
    const page = PageRef.safeParse(output).data;
    const { sources } = this.record.progress;
    if (page && !sources.some(({ id }) => id === page.id)) sources.push(page);
  }

  /** Shows what a search of the library found. */
  found(strip: Strip): void {
    const files = strip.files.slice(0, LIMITS.panel.stripFiles);
    this.quoted.push(...files.map(({ id }) => id));
    this.tell({ name: "files", data: { runId: this.record.id, ...strip, files } });
  }

  tell(event: ConversationEvent): void {
    this.#unsent.push(event);
  }

  say(text: string): void {
    const { id, conversationId, exposure } = this.record;
    this.services.runs.logs.stream(conversationId, id, text, exposure);
  }

  /** Stores the run as it stands, with what it has to tell and any new entries of a transcript. */
  commit(more: { state?: "paused"; callId?: string; from?: number; entries?: Entry[] } = {}): Promise<void> {
    const { state, callId = "", from = 0, entries = [] } = more;
    const { record } = this;
    const runId = record.id;
    return this.services.runs.logs.append(record.conversationId, async (trx, add) => {
      await saveRun(trx, record, { state });
      for (const [index, entry] of entries.entries()) {
        const row = { runId, callId, position: from + index, entry: JSON.stringify(entry) };
        await trx.insertInto("runEntries").values(row).execute();
      }
      await recordUsedPages(trx, record, union(this.quoted.splice(0), entries.flatMap(idsIn)));
      for (const event of this.#unsent.splice(0)) add(event, record.exposure);
      if (!entries.some(({ role }) => role === "tool")) return;
      for (const change of await untoldChanges(trx, runId))
        add({ name: "change", data: { runId, ...change } }, record.exposure);
    });
  }
}
