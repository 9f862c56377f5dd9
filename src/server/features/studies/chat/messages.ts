import type { Message, Sender } from "../../../../shared/conversations.ts";
import type { ChatMessage, ChatUpdate } from "../../../../shared/studies/participation.ts";
import { type Db, isoTime } from "../../../platform/database.ts";
import type { Head } from "../../conversations/channel.ts";
import type { Add } from "../../conversations/log.ts";
import { parseEvent, parseRun } from "../../conversations/records.ts";
import type { Services } from "../../services.ts";

export const SYSTEM: Sender = { id: "system", name: "System", kind: "agent" };

export function chatMessage({ id, sender, content, createdAt }: Message): ChatMessage {
  const senderType = sender.id === SYSTEM.id ? "system" : sender.kind === "agent" ? "agent" : "participant";
  return { id, senderId: sender.id, senderType, name: sender.name, content, createdAt };
}

interface Posting {
  studyId: string;
  roomId: string;
  id: string;
  sender: Sender;
  content: string;
  /** The run that it comes from. */
  run?: { id: string; seq: number };
}

export async function postMessage(
  trx: Db,
  add: Add,
  { studyId, roomId, id, sender, content, run }: Posting,
): Promise<void> {
  const createdAt = Date.now();
  const seq = add({
    name: "message",
    data: { id, runId: run?.id ?? "", thread: 1, sender, content, createdAt: isoTime(createdAt) },
  });
  await trx
    .insertInto("studyMessages")
    .values({ studyId, roomId, seq, senderId: sender.id, turn: run?.seq ?? seq })
    .execute();
}

/** Messages with their text, which is in the room's conversation. */
export const selectMessages = (db: Db) =>
  db
    .selectFrom("studyMessages")
    .innerJoin("conversationEvents", (join) =>
      join
        .onRef("conversationEvents.conversationId", "=", "studyMessages.roomId")
        .onRef("conversationEvents.seq", "=", "studyMessages.seq"),
    )
    .select("conversationEvents.data");

export const parseMessage = ({ data }: { data: string }): ChatMessage => chatMessage(JSON.parse(data));

/** What the room's running agent has said so far. */
async function unfinished(
  db: Db,
  roomId: string,
  { seq, pending }: Head,
): Promise<{ senderId: string; text: string } | undefined> {
  const runs = db.selectFrom("runs").selectAll().where("state", "=", "running");
  const row = await runs.where("conversationId", "=", roomId).executeTakeFirst();
  if (!row) return undefined;
  const tokens = db.selectFrom("conversationEvents").select(["name", "data"]).where("name", "=", "token");
  const events = (
    await tokens.where("runId", "=", row.id).where("seq", "<=", seq).orderBy("seq").execute()
  ).map(parseEvent);
  const text =
    events.map(({ name, data }) => (name === "token" ? data.text : "")).join("") + (pending?.text ?? "");
  return { senderId: parseRun(row).request.agentId, text };
}

/** Sends a room's history and then all that happens in it, but nothing of prompts, tools or errors. */
export function followRoom(
  { db, runs }: Pick<Services, "db" | "runs">,
  roomId: string,
  signal: AbortSignal,
  send: (update: ChatUpdate) => void,
): Promise<void> {
  let senderId = "";
  return runs.logs.watch(
    roomId,
    signal,
    async (head) => {
      const rows = await selectMessages(db)
        .where("roomId", "=", roomId)
        .where("studyMessages.seq", "<=", head.seq)
        .orderBy("studyMessages.seq")
        .execute();
      const writing = await unfinished(db, roomId, head);
      senderId = writing?.senderId ?? "";
      if (signal.aborted) return;
      send({ type: "history", messages: rows.map(parseMessage) });
      if (writing?.text) send({ type: "writing", ...writing });
    },
    ({ event: { name, data } }) => {
      if (signal.aborted) return;
      if (name === "message") send({ type: "message", message: chatMessage(data) });
      if (name === "token") send({ type: "writing", senderId, text: data.text });
      if (name === "done" || name === "typing") send({ type: "idle" });
      if (name !== "typing") return;
      senderId = data.sender.id;
      send({ type: "writing", senderId, text: "" });
    },
  );
}
