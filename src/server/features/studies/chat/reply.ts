import type { LanguageModelV3 } from "@ai-sdk/provider";
import { LIMITS } from "../../../../shared/limits.ts";
import type { ChatMessage } from "../../../../shared/studies/participation.ts";
import type { Json, StudyAgent } from "../../../../shared/studies/study.ts";
import { TurnFailure } from "../../../agent/budget.ts";
import { runLoop } from "../../../agent/loop.ts";
import { type Call, callsOf, type Entry, modelName, type Result, textOf } from "../../../agent/transcript.ts";
import type { Db } from "../../../platform/database.ts";
import { notFound, Refusal } from "../../../platform/errors.ts";
import { outageOf } from "../../../platform/outages.ts";
import { loadEntries } from "../../conversations/history.ts";
import type { OwnKind } from "../../conversations/kind.ts";
import type { Add } from "../../conversations/log.ts";
import { parseRun, saveRun } from "../../conversations/records.ts";
import type { Run } from "../../conversations/run.ts";
import type { StudyChange } from "../flow/change.ts";
import { findSession, memberIds } from "../flow/load.ts";
import { own, type Session } from "../flow/session.ts";
import { placeOf } from "../places.ts";
import { Desk } from "../workspace/desk.ts";
import { parseMessage, postMessage, SYSTEM, selectMessages } from "./messages.ts";
import { studyModel } from "./model.ts";
import { conditionPrompt, systemPrompt, transcriptOf } from "./prompt.ts";
import { agentSender, type Cue, changeRoom, isTriggered } from "./rooms.ts";
import { type Effect, offeredTools, useTool } from "./tools.ts";

const APOLOGY = "Sorry, the assistant could not reply.";

const wordsOf = (entries: Entry[]): string =>
  entries
    .filter(({ role }) => role === "assistant")
    .map((entry) => textOf(entry).trim())
    .filter(Boolean)
    .join("\n\n");

const isWhole = (last: Entry | undefined): boolean =>
  last?.role === "assistant" && callsOf(last).length === 0;

/** One agent's answer to one cue. After a restart it goes on from its stored transcript, and posts once. */
class Reply {
  readonly #run: Run;
  readonly #session: Session;
  readonly #agent: StudyAgent;
  readonly #entries: Entry[];
  readonly #signal: AbortSignal;
  readonly #overtime = new AbortController();
  #charged: number;

  constructor(run: Run, session: Session, agent: StudyAgent, entries: Entry[]) {
    this.#run = run;
    this.#session = session;
    this.#agent = agent;
    this.#entries = entries;
    this.#signal = AbortSignal.any([run.signal, this.#overtime.signal]);
    this.#charged = this.#tokens;
  }

  get #tokens(): number {
    const { inputTokens, outputTokens } = this.#run.record.progress.spent.usage;
    return inputTokens + outputTokens;
  }

  get #cue(): Cue {
    return this.#run.record.messageId.split(" ")[0] as Cue;
  }

  /** Stores `work` together with what the run has spent since the last time. */
  async #commit(work: (change: StudyChange, add: Add, asker: Session) => Promise<void>): Promise<void> {
    const { services, record } = this.#run;
    await changeRoom(
      services,
      { id: record.conversationId, studyId: this.#session.row.studyId },
      async (change, add) => {
        const asker = await change.session(record.askerId);
        asker.row.tokens += this.#tokens - this.#charged;
        await saveRun(change.db, record);
        await work(change, add, asker);
      },
    );
    this.#charged = this.#tokens;
  }

  /** The page's workspace, if this agent is among those that it is open to. */
  #desk(): Desk | undefined {
    const pageId = this.#run.record.request.pageContext?.pageId ?? "";
    const components = own(this.#session.study.pages, pageId)?.components ?? [];
    const { id } = this.#agent;
    const inChat = components.some((each) => each.type === "chat" && each.props.agents.includes(id));
    const open = components
      .filter((each) => each.type === "live-workspace")
      .filter(({ props }) => (props.agents.length > 0 ? props.agents.includes(id) : inChat));
    // One that is hidden from this participant belongs to another condition.
    const workspace = open.find(({ when }) => this.#session.holds(when));
    return workspace && new Desk(this.#run.services, placeOf(this.#session, workspace, pageId), workspace);
  }

  async #passes(model: LanguageModelV3, messages: ChatMessage[]): Promise<boolean> {
    const { spent } = this.#run.record.progress;
    const execute = async (): Promise<Result> => ({ text: "Answer yes or no.", failed: true });
    for (const condition of this.#agent.replyConditions) {
      const asking = { ...conditionPrompt(condition, messages), model, spent, signal: this.#signal };
      if (!/^\W*yes/i.test(await runLoop({ ...asking, tools: [], execute, emit() {} }))) return false;
    }
    return true;
  }

  async #speak(): Promise<void> {
    const run = this.#run;
    const { services, record } = run;
    const { db } = services;
    const [session, agent, entries] = [this.#session, this.#agent, this.#entries];
    const roomId = record.conversationId;
    if (isWhole(entries.at(-1))) return;
    if (this.#cue === "message" && !(await isTriggered(db, roomId, agent, record.seq))) return;
    const study = await db
      .selectFrom("studies")
      .selectAll()
      .where("id", "=", session.row.studyId)
      .executeTakeFirstOrThrow();
    if (session.row.tokens >= study.tokenCap)
      throw new TurnFailure(
        "budget",
        `This session has used its ${study.tokenCap.toLocaleString("en")} tokens.`,
      );
    const model = await studyModel(services, study, agent);
    record.progress.model = modelName(model);
    // An answer follows the message that cued it, even if others were sent while it was being written.
    const before = selectMessages(db).where("roomId", "=", roomId).where("turn", "<", record.seq);
    const messages = (await before.where("senderId", "!=", SYSTEM.id).orderBy("turn").execute()).map(
      parseMessage,
    );
    if (entries.length === 0 && !(await this.#passes(model, messages))) return;

    const desk = this.#desk();
    const joined: Entry = {
      role: "user",
      text: `[${record.request.question.sender.name} has opened the chat.]`,
    };
    let pending: { call: Call; effect?: Effect | undefined } | undefined;
    await services.runs.logs.announce(roomId, { name: "typing", data: { sender: agentSender(agent) } });
    if (wordsOf(entries)) run.say(`${wordsOf(entries)}\n\n`);
    await runLoop({
      model,
      system: await systemPrompt(session, agent, desk),
      transcript: [
        ...transcriptOf(messages, agent),
        ...(this.#cue === "message" ? [] : [joined]),
        ...entries,
      ],
      tools: offeredTools(agent, desk),
      spent: record.progress.spent,
      steps: LIMITS.study.replySteps + agent.replyConditions.length,
      signal: this.#signal,
      async execute(call) {
        pending = { call };
        try {
          pending.effect = await useTool(call, { session, agent, desk, runId: record.id });
          return { text: JSON.stringify({ ok: true }) };
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          return { text: JSON.stringify(error), failed: true };
        }
      },
      emit: async (event) => {
        if (event.type === "text") run.say(event.text);
        // Half a reply that a restart cut off is not kept: the whole one is made afterwards.
        if (event.type !== "entry" || (run.signal.aborted && event.entry.role === "assistant")) return;
        await this.#store(event.entry, event.entry.role === "tool" ? pending : undefined);
        if (callsOf(event.entry).length > 0 && textOf(event.entry)) run.say("\n\n");
      },
    });
  }

  async #store(entry: Entry, used: { call: Call; effect?: Effect | undefined } | undefined): Promise<void> {
    const row = {
      runId: this.#run.record.id,
      callId: "",
      position: this.#entries.length,
      entry: JSON.stringify(entry),
    };
    await this.#commit(async (change, _, asker) => {
      await change.db.insertInto("runEntries").values(row).execute();
      if (!used) return;
      asker.log("agent_tool_call", { toolName: used.call.toolName, args: used.call.input as Json });
      if (used.effect) await this.#apply(used.effect, change, asker);
      if (used.effect && used.call.toolName === "end_chat") await this.#dropWaiting(change.db);
    });
    this.#entries.push(entry);
  }

  /** An agent that has ended the chat does not answer what was still waiting there, and so cannot reopen a deal. */
  async #dropWaiting(trx: Db): Promise<void> {
    const { conversationId, request } = this.#run.record;
    const queued = trx.selectFrom("runs").selectAll().where("state", "=", "queued");
    for (const run of (await queued.where("conversationId", "=", conversationId).execute()).map(parseRun)) {
      const { agentId, pageContext } = run.request;
      if (agentId === request.agentId && pageContext?.pageId === request.pageContext?.pageId)
        await saveRun(trx, run, { state: "stopped" });
    }
  }

  /** While the model worked, the asker may have gone on to another chat, or into a group. Neither is this room. */
  async #apply(effect: Effect, change: StudyChange, asker: Session): Promise<void> {
    const { conversationId: roomId, request } = this.#run.record;
    const rooms = change.db.selectFrom("studyRooms").select("groupId");
    const { groupId } = await rooms.where("id", "=", roomId).executeTakeFirstOrThrow();
    for (const id of new Set([asker.id, ...(await memberIds(change.db, groupId))])) {
      const member = await change.session(id);
      // A group's room is the same on every page, and its members may each have a page of their own.
      const isSameRound = [member, asker].some(({ row }) => row.pageId === request.pageContext?.pageId);
      effect(member, isSameRound && member.all("chat").some((chat) => placeOf(member, chat).id === roomId));
    }
  }

  async give(): Promise<void> {
    const { record, signal } = this.#run;
    const { replySeconds } = LIMITS.study;
    const late = new TurnFailure("budget", `The reply was stopped after ${replySeconds} seconds.`);
    const timer = setTimeout(() => this.#overtime.abort(late), replySeconds * 1000);
    const failure = await this.#speak().then(
      () => undefined,
      (error: unknown) => (this.#overtime.signal.aborted ? late : error),
    );
    clearTimeout(timer);
    signal.throwIfAborted();
    // The reply is queued again, and needs no apology.
    if (outageOf(failure) === "database_down") throw failure;
    const content = wordsOf(this.#entries).replaceAll("\0", "").toWellFormed();
    await this.#commit(async ({ db, studyId }, add, asker) => {
      const posting = { studyId, roomId: record.conversationId, id: record.id, run: record };
      await forgetTokens(db, record.id);
      if (content) await postMessage(db, add, { ...posting, sender: agentSender(this.#agent), content });
      // A model may choose to say nothing.
      else if (failure && !isWhole(this.#entries.at(-1)))
        await postMessage(db, add, { ...posting, sender: SYSTEM, content: APOLOGY });
      if (!failure) return;
      const message =
        failure instanceof TurnFailure || failure instanceof Refusal ? failure.message : "The server failed.";
      asker.log("agent_error", { agentId: this.#agent.id, message });
    });
    if (failure) throw failure;
  }
}

/** A room keeps whole messages only. */
const forgetTokens = (db: Db, runId: string): Promise<unknown> =>
  db.deleteFrom("conversationEvents").where("runId", "=", runId).where("name", "=", "token").execute();

export const studyKind: OwnKind = {
  async answer(run) {
    const { services, record } = run;
    const { db } = services;
    const posted = db.selectFrom("studyMessages").select("seq").where("roomId", "=", record.conversationId);
    if (await posted.where("turn", "=", record.seq).executeTakeFirst()) return;
    await forgetTokens(db, record.id);
    const session = (await findSession(db, record.askerId)) ?? notFound("session");
    const agent = session.study.agents.find((each) => agentSender(each).id === record.request.agentId);
    const entries = (await loadEntries(db, [record.id], "")).get(record.id) ?? [];
    await new Reply(run, session, agent ?? notFound("agent"), entries).give();
  },
};
