import { ReadableStream } from "node:stream/web";
import { z } from "zod";
import { Attachment } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { limitedBody } from "../../platform/limited.ts";
import type { Tables } from "../../platform/tables.ts";
import { ReaderPool } from "../extraction/pool.ts";
import { Id, Title } from "../fields.ts";
import { disposition, streamed } from "../files/download.ts";
import { type Http, operation, parseInput } from "../operation.ts";
import { Download } from "../replies.ts";
import { requirePanel } from "./access.ts";
import { type Chat, ownChat, requireChat } from "./chats.ts";

type Stored = Tables["panelAttachments"];

const Form = z.object({ conversationId: Id, file: z.instanceof(File, { error: "must be a file" }) });

const attachmentsOf = (db: Db, chatId: string): Promise<Stored[]> =>
  db.selectFrom("panelAttachments").selectAll().where("chatId", "=", chatId).execute();

const describe = ({ workspaceId }: Chat, { id, name, path, size }: Stored): Attachment => ({
  ...{ id, name, path, size },
  url: `/api/workspace/${workspaceId}/agent/attachments/${id}`,
});

/** These attachments, which must be the conversation's own. */
export async function requireAttachments(db: Db, chat: Chat, ids: string[]): Promise<Attachment[]> {
  const all = ids.length > 0 ? await attachmentsOf(db, chat.id) : [];
  return [...new Set(ids)].map((id) =>
    describe(chat, all.find((one) => one.id === id) ?? notFound("attachment")),
  );
}

/** Hands a conversation's images to the sweep that follows the `erased` topic. */
export async function releaseAttachments(trx: Db, chatId: string): Promise<void> {
  const keys = trx.selectFrom("panelAttachments").select("path").where("chatId", "=", chatId);
  await trx.updateTable("blobs").set({ keepUntil: 0 }).where("key", "in", keys).execute();
}

async function readForm(http: Http): Promise<z.infer<typeof Form>> {
  const body = ReadableStream.from(limitedBody(http, LIMITS.panel.imageBytes, "An attachment")) as BodyInit;
  const form = await new Response(body, { headers: { "content-type": http.header("content-type") ?? "" } })
    .formData()
    .catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      throw new Refusal("invalid", "Send multipart/form-data, with the fields conversationId and file.");
    });
  return parseInput(Form, { conversationId: form.get("conversationId"), file: form.get("file") });
}

const readers = new ReaderPool();

/** As the library prepares an image for models: an upright JPEG of a size that they all take, without its EXIF. */
async function toJpeg(file: File): Promise<Uint8Array> {
  const bytes = ReadableStream.from([new Uint8Array(await file.arrayBuffer())]);
  const { thumbnails, error } = await readers
    .read("image", bytes, new AbortController().signal)
    .finally(() => readers.close());
  if (thumbnails) return thumbnails.preview ?? thumbnails.tile;
  throw new Refusal(
    "invalid",
    `Only images can be attached; upload other files to a bucket and mention them. ${error}`,
  );
}

export const attachmentOperations = [
  operation({
    name: "add_attachment",
    description:
      "Stores an image for a panel conversation, from a multipart form with `conversationId` and `file`. Only its owner can open it.",
    group: "conversations",
    effect: "write",
    route: "POST /api/workspace/{workspaceId}/agent/attachments",
    status: 201,
    body: "bytes",
    input: z.object({ workspaceId: Id }),
    output: Attachment,
    async handler(context, { workspaceId }) {
      const { db, blobs, http } = context;
      await requirePanel(context, workspaceId);
      const { conversationId, file } = await readForm(http);
      const chat = await ownChat(context, conversationId, workspaceId);
      if ((await attachmentsOf(db, chat.id)).length >= LIMITS.panel.images)
        throw new Refusal(
          "too_large",
          `A conversation holds at most ${LIMITS.panel.images} images. Start another.`,
        );
      const bytes = await toJpeg(file);
      const id = newId();
      const path = `_agent/${chat.id}/${id}.jpg`;
      const name = Title.safeParse(file.name.replaceAll("\0", "")).data ?? "Image";
      const stored = { id, chatId: chat.id, name, path, size: bytes.length };
      // Until it is claimed below, the sweep takes it for an upload that a crash cut short.
      await db
        .insertInto("blobs")
        .values({ key: path, keepUntil: Date.now() + LIMITS.uploadMinutes * 60_000 })
        .execute();
      await blobs.write(path, ReadableStream.from([bytes]));
      await db.transaction().execute(async (trx) => {
        await ownChat({ ...context, db: trx }, chat.id);
        await trx.insertInto("panelAttachments").values(stored).execute();
        await trx
          .updateTable("blobs")
          .set({ keepUntil: Number.MAX_SAFE_INTEGER })
          .where("key", "=", path)
          .execute();
      });
      return describe(chat, stored);
    },
  }),
  operation({
    name: "get_attachment",
    description: "Gives an image of one of the caller's panel conversations, as the model sees it.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/attachments/{attachmentId}",
    input: z.object({ workspaceId: Id, attachmentId: Id }),
    output: Download,
    async handler(context, { workspaceId, attachmentId }) {
      const stored = context.db.selectFrom("panelAttachments").selectAll().where("id", "=", attachmentId);
      const { chatId, name, path, size } = (await stored.executeTakeFirst()) ?? notFound("conversation");
      await requireChat(context, { workspaceId, conversationId: chatId });
      return streamed(context.blobs.read(path), {
        "content-type": "image/jpeg",
        "content-length": String(size),
        "content-disposition": disposition("inline", `${name.replace(/\.\w+$/, "")}.jpg`),
        "cache-control": "private, no-cache",
      });
    },
  }),
] as const;
