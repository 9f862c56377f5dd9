import { sql } from "kysely";
import { z } from "zod";
import type { PanelChat } from "../../../shared/panel.ts";
import { viewOf } from "../../../shared/turns.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import type { Tables } from "../../platform/tables.ts";
import { Id, pageOf } from "../fields.ts";
import type { Context } from "../operation.ts";
import { fold } from "../search/words.ts";
import { requirePanel } from "./access.ts";

export type Chat = Tables["panelChats"];

export const ChatPlace = z.object({ workspaceId: Id, conversationId: Id });

/** The caller's own conversation, whether or not they may still use the panel. */
export async function ownChat(
  { db, actor }: Pick<Context, "db" | "actor">,
  conversationId: string,
  workspaceId?: string,
): Promise<Chat> {
  const chat = await db
    .selectFrom("panelChats")
    .selectAll()
    .where("id", "=", conversationId)
    .executeTakeFirst();
  const here = workspaceId === undefined || chat?.workspaceId === workspaceId;
  return chat?.ownerId === actor.userId && here ? chat : notFound("conversation");
}

export async function requireChat(
  context: Pick<Context, "db" | "actor">,
  { workspaceId, conversationId }: { workspaceId?: string; conversationId: string },
): Promise<Chat> {
  const chat = await ownChat(context, conversationId, workspaceId);
  await requirePanel(context, chat.workspaceId);
  return chat;
}

export const named = (
  title: string,
  namedBy: Chat["namedBy"],
): Pick<Chat, "title" | "words" | "namedBy"> => ({
  title,
  words: fold(title),
  namedBy,
});

export const shown = (uiState: unknown): Pick<Chat, "uiState" | "docked"> => ({
  uiState: JSON.stringify(uiState),
  docked: viewOf(uiState).view === "closed" ? 0 : 1,
});

export async function describeChats(db: Db, chats: Chat[]): Promise<PanelChat[]> {
  if (chats.length === 0) return [];
  const runs = await db
    .selectFrom("panelChats")
    .innerJoin("runs as shown", (join) =>
      join.on((eb) => {
        const own = eb
          .selectFrom("runs")
          .select("id")
          .whereRef("conversationId", "=", "panelChats.id")
          .limit(1);
        const newest = own.where("thread", "=", 1).orderBy("seq", "desc");
        return eb("shown.id", "=", eb.fn.coalesce(own.where("state", "=", "paused"), newest));
      }),
    )
    .select(["panelChats.id", "shown.id as runId", "shown.state"])
    .where(
      "panelChats.id",
      "in",
      chats.map(({ id }) => id),
    )
    .execute();
  const turns = new Map(runs.map(({ id, ...turn }) => [id, turn]));
  return chats.map(({ id, title, bucketId, uiState, createdAt, updatedAt }) => ({
    id,
    title,
    bucketId,
    uiState: JSON.parse(uiState),
    createdAt: isoTime(createdAt),
    updatedAt: isoTime(updatedAt),
    turn: turns.get(id) ?? null,
  }));
}

export const describeChat = async (db: Db, chat: Chat): Promise<PanelChat> =>
  (await describeChats(db, [chat]))[0] ?? notFound("conversation");

const holds = (column: string, word: string) =>
  sql<boolean>`${sql.ref(column)} like ${`%${word.replace(/[\\%_]/g, "\\$&")}%`} escape '\\'`;

interface Wanted {
  workspaceId: string;
  q: string;
  docked: boolean;
  cursor?: string | undefined;
  limit: number;
}

/** The caller's conversations, last used first. Each word of `q` must be in the title or in a message. */
export async function listChats(
  { db, actor }: Context,
  { workspaceId, q, docked, cursor, limit }: Wanted,
): Promise<{ items: PanelChat[]; nextCursor: string | null }> {
  let chats = db
    .selectFrom("panelChats")
    .selectAll()
    .where("ownerId", "=", actor.userId)
    .where("workspaceId", "=", workspaceId);
  if (docked) chats = chats.where("docked", "=", 1);
  for (const word of fold(q).match(/\S+/g) ?? []) {
    chats = chats.where((eb) => {
      const events = eb
        .selectFrom("conversationEvents")
        .select("seq")
        .whereRef("conversationId", "=", "panelChats.id");
      return eb.or([
        holds("panelChats.words", word),
        eb.exists(events.where(holds("conversationEvents.words", word))),
      ]);
    });
  }
  const [, at, id = ""] = /^(\d{1,15})\.(\w+)$/.exec(cursor ?? "") ?? [];
  if (at) chats = chats.where((eb) => eb(eb.refTuple("updatedAt", "id"), "<", eb.tuple(Number(at), id)));
  const found = await chats
    .orderBy("updatedAt", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.updatedAt}.${last.id}`);
  return { items: await describeChats(db, rows), nextCursor };
}
