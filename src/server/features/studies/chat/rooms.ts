import type { Sender } from "../../../../shared/conversations.ts";
import { readPath } from "../../../../shared/studies/state.ts";
import type { Component, StudyAgent, StudyPage } from "../../../../shared/studies/study.ts";
import { normalizeText } from "../../../../shared/text.ts";
import type { Db } from "../../../platform/database.ts";
import { Refusal } from "../../../platform/errors.ts";
import { newId } from "../../../platform/ids.ts";
import { NEWEST } from "../../../sync/log.ts";
import { queueRun } from "../../conversations/lifecycle.ts";
import type { Add } from "../../conversations/log.ts";
import type { Services } from "../../services.ts";
import { StudyChange } from "../flow/change.ts";
import { settle } from "../flow/clock.ts";
import type { Session } from "../flow/session.ts";
import { type Place, placeOf } from "../places.ts";
import { postMessage } from "./messages.ts";

type Chat = Component<"chat">;

/** Why an agent is to speak. A run's message id starts with it. */
export type Cue = "message" | "join" | "first";

export const agentSender = ({ id }: StudyAgent): Sender => ({ id: `agent:${id}`, name: id, kind: "agent" });

const hasLeft = (): Refusal => new Refusal("conflict", "You are no longer on the page with this chat.");

/** Those named on any chat or workspace of the page, each once. */
function agentsOn({ study }: Session, page: StudyPage): StudyAgent[] {
  const named = new Set(page.components.flatMap(({ props }) => ("agents" in props ? props.agents : [])));
  return [...named].flatMap((id) => study.agents.find((agent) => agent.id === id) ?? []);
}

export async function senderOf(db: Db, { id, row }: Session): Promise<Sender> {
  const groups = db.selectFrom("studyGroups").select("position").where("sessionId", "=", id);
  const member = await groups.where("groupId", "=", row.groupId ?? "").executeTakeFirst();
  return { id, name: member ? `Participant ${member.position}` : "Participant", kind: "person" };
}

/** Adds to a room's conversation and changes its study's sessions, all in one transaction. */
export async function changeRoom<T>(
  services: Services,
  { id, studyId }: Pick<Place, "id" | "studyId">,
  work: (change: StudyChange, add: Add) => Promise<T>,
): Promise<T> {
  const { change, result } = await services.runs.logs.append(id, async (trx, add) => {
    const change = await StudyChange.begin(trx, studyId);
    const result = await work(change, add);
    await change.save();
    return { change, result };
  });
  await change.announce(services);
  return result;
}

/** Runs `work` if the chat is still on the session's page, and then queues a run for each agent that it cues. */
async function inChat(
  services: Services,
  seen: Session,
  chat: Chat,
  work: (change: StudyChange, add: Add, session: Session, room: Place) => Promise<[StudyAgent, string][]>,
): Promise<void> {
  const room = placeOf(seen, chat);
  const cues = await changeRoom(services, room, async (change, add) => {
    const { db } = change;
    const session = await change.session(seen.id);
    if (session.ended || session.visit.number !== seen.visit.number) throw hasLeft();
    await db
      .insertInto("conversations")
      .values({ id: room.id, seq: 0, thread: 1 })
      .onConflict((row) => row.doNothing())
      .execute();
    await db
      .insertInto("studyRooms")
      .values(room)
      .onConflict((row) => row.doNothing())
      .execute();
    const cued = await work(change, add, session, room);
    const asker = { userId: session.id, author: await senderOf(db, session), rights: new Map() };
    const turn = { kind: "study", cued: true, content: "", pageContext: { pageId: seen.row.pageId } };
    for (const [agent, id] of cued)
      await queueRun(db, add, room.id, asker, { ...turn, id, agentId: agentSender(agent).id });
    return cued;
  });
  for (const _ of cues) void services.runs.wake(room.id);
}

/** Counts as opening the chat once for each visit to its page, however often that is reloaded. */
export async function joinChat(services: Services, seen: Session, chat: Chat): Promise<void> {
  if (seen.part(chat).joined === placeOf(seen, chat).id) return;
  await inChat(services, seen, chat, async ({ db }, _, session, room) => {
    if (session.part(chat).joined === room.id) return [];
    session.part(chat).joined = room.id;
    const spoken = await db
      .selectFrom("studyMessages")
      .select("seq")
      .where("roomId", "=", room.id)
      .limit(1)
      .execute();
    const asked =
      spoken.length > 0
        ? []
        : await db.selectFrom("runs").select("messageId").where("conversationId", "=", room.id).execute();
    return agentsOn(session, session.page).flatMap((agent): [StudyAgent, string][] => {
      if (agent.triggers.includes("on_join")) return [[agent, `join ${newId()}`]];
      const first = `first ${agent.id}`;
      const opens =
        agent.sendFirstMessage && spoken.length === 0 && !asked.some(({ messageId }) => messageId === first);
      return opens ? [[agent, first]] : [];
    });
  });
}

/** Whether the participants' messages before `turn` trigger the agent. */
export async function isTriggered(db: Db, roomId: string, agent: StudyAgent, turn: number): Promise<boolean> {
  if (agent.triggers.includes("every_message")) return true;
  const needed = Math.min(
    ...agent.triggers.map((trigger) => (typeof trigger === "object" ? trigger.every : Infinity)),
  );
  if (needed === Infinity) return false;
  const before = db.selectFrom("studyMessages").where("roomId", "=", roomId).where("turn", "<", turn);
  const last = await before
    .select((eb) => eb.fn.max("turn").as("turn"))
    .where("senderId", "=", agentSender(agent).id)
    .executeTakeFirst();
  const since = await before
    .select("seq")
    .whereRef("turn", "=", "seq")
    .where("turn", ">", last?.turn ?? 0)
    .limit(needed)
    .execute();
  return since.length >= needed;
}

export async function sendMessage(
  services: Services,
  seen: Session,
  {
    id,
    visit,
    componentId,
    content: typed,
  }: { id: string; visit: number; componentId: string; content: string },
): Promise<void> {
  if (seen.progress.acts.includes(id)) return;
  if (visit !== seen.visit.number) throw hasLeft();
  const chat = seen.require("chat", componentId);
  await inChat(services, seen, chat, async (change, add, session, room) => {
    const { db, studyId } = change;
    if (!session.isNew(id)) return [];
    if (session.visit.chatEnded) throw new Refusal("conflict", "This chat has ended.");
    const message = { id: `${session.id}-${id}`, content: normalizeText(typed) };
    await postMessage(db, add, { ...message, studyId, roomId: room.id, sender: await senderOf(db, session) });
    session.set("chat.messages_sent", Number(readPath(session.state, "chat.messages_sent") ?? 0) + 1);
    session.emit(chat, "onMessageSend", "chat_event", { messageId: message.id, content: message.content });
    session.progress.events++;
    session.checkRoom();
    await settle(change, session, true);
    const cued: [StudyAgent, string][] = [];
    for (const agent of agentsOn(session, seen.page))
      if (await isTriggered(db, room.id, agent, NEWEST)) cued.push([agent, `message ${newId()}`]);
    return cued;
  });
}
