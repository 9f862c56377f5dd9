import { createHash, type Hash } from "node:crypto";
import { LIMITS } from "../../../shared/limits.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Context } from "../operation.ts";
import { changeTree } from "../pages/tree.ts";
import type { Services } from "../services.ts";
import { JOINED } from "./blobs.ts";
import { type Content, placeFile, type Target } from "./place.ts";
import { releaseBlobs, withBlobKeys } from "./store.ts";

export type Upload = Tables["uploads"];
export type UploadTarget = Target & Pick<Content, "mediaType" | "modifiedAt">;

/** A long request is stored in parts of this size, so a crash loses no more. */
const PART_BYTES = 32 * 1024 ** 2;
const KEPT_HASHES = 1000;

export const nextExpiry = (): number => Date.now() + LIMITS.uploads.idleHours * 3_600_000;

/**
 * The hashes of the first `bytes` of recent uploads. A hash's state cannot be stored, so a server that has
 * not seen every part reads the others back before it stores the last.
 */
const hashes = new Map<string, { bytes: number; hash: Hash }>();

async function partKeys(db: Db, uploadId: string): Promise<string[]> {
  const parts = await db.selectFrom("uploadParts").select("key").where("uploadId", "=", uploadId).execute();
  return parts.map(({ key }) => key);
}

/** Forgets an upload. The bytes of a finished one stay with their page. */
export function discardUpload(db: Db, id: string): Promise<void> {
  hashes.delete(id);
  return db.transaction().execute(async (trx) => {
    await trx.deleteFrom("uploads").where("id", "=", id).execute();
    await releaseBlobs(trx, await partKeys(trx, id));
  });
}

export async function expireUploads({ db }: Pick<Services, "db">): Promise<void> {
  const expired = await db.selectFrom("uploads").select("id").where("expiresAt", "<=", Date.now()).execute();
  for (const { id } of expired) await discardUpload(db, id);
}

/** Records a stored part, unless another request has moved the upload on meanwhile. */
async function addPart(trx: Db, upload: Upload, key: string, size: number): Promise<Upload> {
  const moved = await trx
    .updateTable("uploads")
    .set({ received: upload.received + size, parts: upload.parts + 1, expiresAt: nextExpiry() })
    .where("id", "=", upload.id)
    .where("received", "=", upload.received)
    .returningAll()
    .executeTakeFirst();
  if (!moved) throw new Refusal("conflict", "Another request has continued or cancelled this upload.");
  await trx
    .insertInto("uploadParts")
    .values({ key, uploadId: upload.id, start: upload.received, size })
    .execute();
  // From here on it is the upload's expiry that frees it.
  await trx.updateTable("blobs").set({ keepUntil: Number.MAX_SAFE_INTEGER }).where("key", "=", key).execute();
  return moved;
}

/** Adds the last part and makes the page in one transaction, so that a whole upload is always a file. */
function finish(context: Context, upload: Upload, key: string, hash: Hash): Promise<Upload> {
  const { id, size } = upload;
  const { mediaType, modifiedAt, ...target }: UploadTarget = JSON.parse(upload.target);
  const blobKey = upload.parts === 0 ? key : JOINED + id;
  const content = { blobKey, size, sha256: hash.digest("hex"), mediaType, modifiedAt };
  return changeTree(context, async (tree) => {
    const whole = await addPart(tree.db, upload, key, size - upload.received);
    const { pageId, used } = await placeFile(tree, target, content);
    for (const keys of inBatches(await partKeys(tree.db, id))) {
      const owner = { pageId: used ? pageId : null, keepUntil: 0 };
      await tree.db.updateTable("blobs").set(owner).where("key", "in", keys).execute();
    }
    await tree.db.updateTable("uploads").set({ pageId }).where("id", "=", id).execute();
    return { ...whole, pageId };
  });
}

/** Reads back what this server has not hashed of an upload's stored parts, and then `key`. */
async function catchUp({ blobs }: Context, { id, received }: Upload, key: string): Promise<Hash> {
  const known = hashes.get(id);
  const start = known && known.bytes <= received ? known.bytes : 0;
  const hash = (start > 0 && known?.hash.copy()) || createHash("sha256");
  for await (const chunk of blobs.read(JOINED + id, { start, end: received - 1 })) hash.update(chunk);
  hashes.set(id, { bytes: received, hash: hash.copy() });
  for await (const chunk of blobs.read(key)) hash.update(chunk);
  return hash;
}

function storePart(context: Context, upload: Upload, chunks: AsyncIterable<Uint8Array>): Promise<Upload> {
  const { id, received } = upload;
  const known = received === 0 ? { bytes: 0, hash: createHash("sha256") } : hashes.get(id);
  const hash = known?.bytes === received ? known.hash.copy() : undefined;
  let size = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      hash?.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  return withBlobKeys(context, 1, async ([key = ""]) => {
    await context.blobs.write(key, measured());
    if (received + size === upload.size) {
      const done = await finish(context, upload, key, hash ?? (await catchUp(context, upload, key)));
      hashes.delete(id);
      return done;
    }
    if (upload.parts + 1 >= LIMITS.uploads.parts)
      throw new Refusal(
        "too_large",
        `An upload may take ${LIMITS.uploads.parts} requests. Send larger chunks.`,
      );
    const moved = await context.db.transaction().execute((trx) => addPart(trx, upload, key, size));
    if (hash) hashes.set(id, { bytes: moved.received, hash });
    if (hashes.size > KEPT_HASHES) hashes.delete(hashes.keys().next().value ?? "");
    return moved;
  });
}

/** Stores a request's body at the upload's end. If the sender is cut off, what has arrived is kept. */
export async function continueUpload(
  context: Context,
  start: Upload,
  body: AsyncIterable<Uint8Array>,
): Promise<Upload> {
  const chunks = body[Symbol.asyncIterator]();
  const pull = (): Promise<Uint8Array | undefined> =>
    chunks.next().then(
      ({ value }) => value,
      (error: unknown) => (error instanceof Refusal ? Promise.reject(error) : undefined),
    );
  let next = await pull();
  async function* part(): AsyncGenerator<Uint8Array> {
    for (let size = 0; next && size < PART_BYTES; next = await pull()) {
      size += next.length;
      yield next;
    }
  }
  let upload = start;
  while (!upload.pageId && (next || upload.size === 0)) upload = await storePart(context, upload, part());
  return upload;
}
