import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { isoTime } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { checkBytes, limitedBody } from "../../platform/limited.ts";
import { Id, listOf, whole } from "../fields.ts";
import { type Http, type HttpContext, Nothing, operation, parseInput } from "../operation.ts";
import { findPlace, Modified, Path } from "./place.ts";
import { mediaTypeOf, sweepBlobs } from "./store.ts";
import { continueUpload, discardUpload, nextExpiry, type Upload, type UploadTarget } from "./uploads.ts";

/** The tus protocol for resumable uploads: https://tus.io/protocols/resumable-upload */
const VERSION = "1.0.0";
const CHUNK_TYPE = "application/offset+octet-stream";

const Metadata = z
  .object({
    driveId: Id.optional(),
    parentId: Id.optional(),
    filename: Path,
    filetype: z.string().optional(),
    modified: z.coerce.number().pipe(Modified).optional(),
    attach: z.stringbool().optional(),
  })
  .refine(({ driveId, parentId }) => driveId || parentId, "Upload-Metadata must give driveId or parentId.");

const UploadState = z.object({
  id: z.string(),
  driveId: z.string().nullable(),
  parentId: z.string().nullable(),
  path: z.string(),
  attach: z.boolean(),
  modified: z.number().nullable(),
  size: z.number().int(),
  received: z.number().int(),
  pageId: z.string().nullable().describe("The FILE page, once every byte has arrived."),
  expiresAt: z.iso.datetime(),
});

function describe({ id, size, received, pageId, expiresAt, target }: Upload): z.infer<typeof UploadState> {
  const { driveId, parentId, path, attach = false, modifiedAt }: UploadTarget = JSON.parse(target);
  const place = {
    driveId: driveId ?? null,
    parentId: parentId ?? null,
    path: path.join("/"),
    attach,
    modified: modifiedAt ?? null,
  };
  return { id, ...place, size, received, pageId, expiresAt: isoTime(expiresAt) };
}

function speakTus(http: Http): void {
  http.setHeaders({ "tus-resumable": VERSION, "tus-version": VERSION });
  if ((http.header("tus-resumable") ?? VERSION) !== VERSION)
    throw new Refusal("unsupported_version", `This server speaks tus ${VERSION}.`);
}

function tell(http: Http, { received, expiresAt, pageId }: Upload): void {
  http.setHeaders({ "upload-offset": received, "upload-expires": new Date(expiresAt).toUTCString() });
  if (pageId) http.setHeaders({ "coterie-page-id": pageId });
}

function byteCount(http: Http, name: string): number {
  const text = http.header(name) ?? "";
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Refusal("invalid", `The ${name} header must be a number of bytes.`);
}

async function targetOf(header: string): Promise<UploadTarget> {
  const pairs = header.split(",").map((pair) => pair.trim().split(" "));
  const given = pairs.flatMap(([key, value]) =>
    value ? [[key, Buffer.from(value, "base64").toString()]] : [],
  );
  const { filename: path, filetype, modified, ...place } = parseInput(Metadata, Object.fromEntries(given));
  return { ...place, path, modifiedAt: modified, mediaType: await mediaTypeOf(path.at(-1) ?? "", filetype) };
}

const own = ({ db, actor }: HttpContext) =>
  db.selectFrom("uploads").where("userId", "=", actor.userId).where("expiresAt", ">", Date.now());

async function requireUpload(context: HttpContext, id: string): Promise<Upload> {
  speakTus(context.http);
  return (await own(context).selectAll().where("id", "=", id).executeTakeFirst()) ?? notFound("upload");
}

const bodyFor = (http: Http, { size, received }: Upload): AsyncIterable<Uint8Array> =>
  limitedBody(http, size - received, "The rest of this upload");

async function append(context: HttpContext, id: string): Promise<Record<string, never>> {
  const { http } = context;
  const upload = await requireUpload(context, id);
  if (http.header("content-type") !== CHUNK_TYPE)
    throw new Refusal("unsupported_type", `The Content-Type must be ${CHUNK_TYPE}.`);
  if (byteCount(http, "Upload-Offset") !== upload.received)
    throw new Refusal("conflict", `This upload continues at byte ${upload.received}.`);
  if (!upload.pageId) await findPlace(context, JSON.parse(upload.target));
  tell(http, await continueUpload(context, upload, bodyFor(http, upload)));
  return {};
}

async function cancel(context: HttpContext, id: string): Promise<Record<string, never>> {
  await discardUpload(context.db, (await requireUpload(context, id)).id);
  await sweepBlobs(context);
  return {};
}

const ById = z.object({ uploadId: Id });

export const uploadOperations = [
  operation({
    name: "describe_uploads",
    description:
      "Tells a tus client, in headers, the protocol's version, its extensions and the largest size.",
    group: "public",
    effect: "read",
    route: "OPTIONS /api/uploads",
    status: 204,
    input: Nothing,
    output: Nothing,
    async handler({ http }) {
      http.setHeaders({
        "tus-resumable": VERSION,
        "tus-version": VERSION,
        "tus-max-size": LIMITS.fileBytes,
        "tus-extension": "creation,creation-with-upload,expiration,termination",
      });
      return {};
    },
  }),
  operation({
    name: "create_upload",
    description:
      "Starts a resumable upload by the tus protocol. Send Upload-Length, and Upload-Metadata with filename (a path), driveId or parentId, and optionally filetype, modified and attach. The body may hold the first bytes.",
    group: "files",
    effect: "write",
    route: "POST /api/uploads",
    status: 201,
    body: "bytes",
    input: Nothing,
    output: UploadState,
    async handler(context) {
      const { db, http, actor } = context;
      speakTus(http);
      const size = byteCount(http, "Upload-Length");
      checkBytes(size, LIMITS.fileBytes, "A file");
      const metadata = http.header("upload-metadata") ?? "";
      const target = await targetOf(metadata);
      await findPlace(context, target);
      const unfinished = await own(context).select("id").where("pageId", "is", null).execute();
      if (unfinished.length >= LIMITS.uploads.unfinished)
        throw new Refusal(
          "rate_limited",
          `You have ${unfinished.length} unfinished uploads. Cancel some first.`,
        );
      const fresh = { id: newId(), received: 0, parts: 0, pageId: null, expiresAt: nextExpiry() };
      let upload: Upload = { ...fresh, userId: actor.userId, target: JSON.stringify(target), metadata, size };
      const body = bodyFor(http, upload);
      await db.insertInto("uploads").values(upload).execute();
      if (size === 0 || http.header("content-type") === CHUNK_TYPE)
        upload = await continueUpload(context, upload, body);
      // Relative, so that it is right behind any proxy.
      http.setHeaders({ location: `/api/uploads/${upload.id}` });
      tell(http, upload);
      return describe(upload);
    },
  }),
  operation({
    name: "list_uploads",
    description: "Lists your unfinished uploads, which any client of yours can continue.",
    group: "files",
    effect: "write",
    route: "GET /api/uploads",
    input: Nothing,
    output: listOf(UploadState),
    handler: async (context) =>
      whole(
        (
          await own(context).selectAll().where("pageId", "is", null).orderBy("received", "desc").execute()
        ).map(describe),
      ),
  }),
  operation({
    name: "get_upload",
    description:
      "Says how much of an upload of yours is stored. As HEAD, this is tus's request for the offset.",
    group: "files",
    effect: "write",
    route: "GET /api/uploads/{uploadId}",
    input: ById,
    output: UploadState,
    async handler(context, { uploadId }) {
      const upload = await requireUpload(context, uploadId);
      context.http.setHeaders({ "upload-length": upload.size, "upload-metadata": upload.metadata });
      tell(context.http, upload);
      return describe(upload);
    },
  }),
  operation({
    name: "continue_upload",
    description: `Stores the body, of type ${CHUNK_TYPE}, at Upload-Offset, and answers once it is durable. The last answer names the FILE page in Coterie-Page-Id.`,
    group: "files",
    effect: "write",
    route: "PATCH /api/uploads/{uploadId}",
    status: 204,
    body: "bytes",
    input: ById,
    output: Nothing,
    handler: (context, { uploadId }) => append(context, uploadId),
  }),
  operation({
    name: "cancel_upload",
    description: "Discards an upload of yours. A file that it has already made stays.",
    group: "files",
    effect: "write",
    route: "DELETE /api/uploads/{uploadId}",
    status: 204,
    input: ById,
    output: Nothing,
    handler: (context, { uploadId }) => cancel(context, uploadId),
  }),
  operation({
    name: "override_upload",
    description: "For clients that cannot send PATCH or DELETE: does what X-HTTP-Method-Override names.",
    group: "files",
    effect: "write",
    route: "POST /api/uploads/{uploadId}",
    status: 204,
    body: "bytes",
    input: ById,
    output: Nothing,
    handler: (context, { uploadId }) =>
      (context.http.header("x-http-method-override") === "DELETE" ? cancel : append)(context, uploadId),
  }),
] as const;
