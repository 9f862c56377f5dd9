import { basename } from "node:path";
import { z } from "zod";
import type { AuditAction } from "../../../shared/audit.ts";
import { Source, SourceLocation } from "../../../shared/sources.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { addJobs } from "../../platform/jobs.ts";
import { requireAdmin } from "../accounts/members.ts";
import { type AuditEvent, audit, record } from "../audit/record.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Title, whole } from "../fields.ts";
import { type Context, Nothing, operation } from "../operation.ts";
import { addPage, changeTree, requireDestination } from "../pages/tree.ts";
import { attachableFolder } from "./folder.ts";
import { reasonOf } from "./origin.ts";
import { originOf, SCAN, type SourceRow } from "./read.ts";

const Key = z.string().trim().min(1).max(1024);
const Keys = z
  .object({ accessKeyId: Key, secretAccessKey: Key })
  .describe("For S3. Stored encrypted, and never shown.");

/** A source opens the server's own disk and keys to a drive's members, so a drive's admin is not enough. */
async function requireSourceAdmin(context: Context, driveId: string): Promise<void> {
  await requireAdmin(context);
  await requireAdmin(context, (await requireDrive(context, driveId, "admin")).workspaceId);
}

async function requireSource(context: Context, id: string): Promise<SourceRow> {
  await requireAdmin(context);
  const source = await context.db.selectFrom("sources").selectAll().where("id", "=", id).executeTakeFirst();
  if (!source) notFound("source");
  await requireSourceAdmin(context, source.driveId);
  return source;
}

async function describe(db: Db, source: SourceRow): Promise<Source> {
  const { id, folderId, state, error, scannedAt } = source;
  const { files } = await db
    .selectFrom("sourceEntries")
    .select((eb) => eb.fn.countAll<number>().as("files"))
    .where("sourceId", "=", id)
    .where("path", "not like", "%/")
    .where("missing", "=", 0)
    .executeTakeFirstOrThrow();
  const parsed = { location: JSON.parse(source.location), problems: JSON.parse(source.problems) };
  return { id, folderId, state, error, files, ...parsed, scannedAt: scannedAt ? isoTime(scannedAt) : null };
}

/** Refuses, with the reason, a source that cannot be listed. */
async function readable<T>(check: Promise<T>): Promise<T> {
  try {
    return await check;
  } catch (error) {
    throw error instanceof Refusal
      ? error
      : new Refusal("invalid", `That source cannot be read. ${reasonOf(error)}`);
  }
}

async function settle(given: SourceLocation, dataDir: string): Promise<SourceLocation> {
  if (given.kind === "folder") return { ...given, path: await attachableFolder(given.path, dataDir) };
  return { ...given, prefix: `${given.prefix}/`.replace(/^\/+/, "").replace(/\/+$/, "/") };
}

function sourceEvent(action: AuditAction, source: Pick<SourceRow, "driveId" | "location">): AuditEvent {
  const location: SourceLocation = JSON.parse(source.location);
  const label = location.kind === "folder" ? location.path : `s3://${location.bucket}/${location.prefix}`;
  return { action, driveId: source.driveId, label };
}

async function request(
  { db, jobs, actor }: Context,
  source: SourceRow,
  change: Partial<SourceRow>,
  action?: AuditAction,
): Promise<Record<string, never>> {
  const { id } = source;
  await db.transaction().execute(async (trx) => {
    const { numUpdatedRows } = await trx
      .updateTable("sources")
      .set(change)
      .where("id", "=", id)
      .where("state", "!=", "detaching")
      .executeTakeFirst();
    await addJobs(trx, SCAN, [id]);
    if (action && numUpdatedRows) await record(trx, actor, sourceEvent(action, source));
  });
  jobs.wake(SCAN);
  return {};
}

export const sourceOperations = [
  operation({
    name: "attach_source",
    description:
      "Shows a server folder or an S3 prefix as a new folder in a bucket. Its files are indexed where they are, and never written to. Needs a workspace admin who is an admin of the bucket.",
    group: "admin",
    effect: "write",
    route: "POST /api/buckets/{bucketId}/sources",
    status: 201,
    input: z.object({
      bucketId: Id,
      location: SourceLocation,
      keys: Keys.optional(),
      title: Title.optional().describe("The new folder's name; the source's own otherwise."),
    }),
    output: Source,
    async handler(context, { bucketId: driveId, keys, ...input }) {
      await requireSourceAdmin(context, driveId);
      const location = await readable(settle(input.location, context.settings.dataDir));
      const sealedKeys = keys ? context.vault.seal(JSON.stringify(keys)) : null;
      const access = { location: JSON.stringify(location), sealedKeys };
      await readable(originOf(context, access).check());
      const name = basename(location.kind === "folder" ? location.path : location.prefix || location.bucket);
      const title = input.title ?? Title.safeParse(name).data ?? "Attached files";
      const source = await changeTree(context, async (tree) => {
        const others = tree.db
          .selectFrom("sources")
          .select("id")
          .where("driveId", "=", driveId)
          .where("state", "!=", "detaching");
        if (await others.where("location", "=", access.location).executeTakeFirst())
          throw new Refusal("conflict", "That source is already attached here.");
        const folder = await addPage(tree, await requireDestination(tree, { driveId }), {
          title,
          type: "FOLDER",
        });
        const id = newId();
        const made = { id, createdBy: context.actor.userId, createdAt: Date.now() };
        await addJobs(tree.db, SCAN, [id]);
        audit(tree, sourceEvent("settings.source_attached", { ...access, driveId }));
        return tree.db
          .insertInto("sources")
          .values({ ...made, ...access, driveId, folderId: folder.id, state: "waiting", problems: "[]" })
          .returningAll()
          .executeTakeFirstOrThrow();
      });
      context.jobs.wake(SCAN);
      return describe(context.db, source);
    },
  }),
  operation({
    name: "list_sources",
    description: "Lists a bucket's attached sources, with the state of each one's scan.",
    group: "admin",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/sources",
    input: z.object({ bucketId: Id }),
    output: listOf(Source),
    async handler(context, { bucketId }) {
      const { db } = context;
      await requireSourceAdmin(context, bucketId);
      const sources = await db
        .selectFrom("sources")
        .selectAll()
        .where("driveId", "=", bucketId)
        .orderBy("createdAt")
        .execute();
      return whole(await Promise.all(sources.map((source) => describe(db, source))));
    },
  }),
  operation({
    name: "scan_source",
    description:
      "Has a source scanned now for new, changed and removed files. New keys, if given, replace its old ones.",
    group: "admin",
    effect: "write",
    route: "POST /api/sources/{sourceId}/scan",
    input: z.object({ sourceId: Id, keys: Keys.optional() }),
    output: Nothing,
    async handler(context, { sourceId, keys }) {
      const source = await requireSource(context, sourceId);
      const sealedKeys = keys ? context.vault.seal(JSON.stringify(keys)) : source.sealedKeys;
      if (keys) await readable(originOf(context, { ...source, sealedKeys }).check());
      return request(context, source, { state: "waiting", sealedKeys }, keys && "settings.source_keys_set");
    },
  }),
  operation({
    name: "detach_source",
    description:
      "Deletes a source's pages, with their tags and descriptions, in the background. The files themselves are not touched.",
    group: "admin",
    effect: "destructive",
    route: "DELETE /api/sources/{sourceId}",
    input: z.object({ sourceId: Id }),
    output: Nothing,
    handler: async (context, { sourceId }) =>
      request(
        context,
        await requireSource(context, sourceId),
        { state: "detaching" },
        "settings.source_detached",
      ),
  }),
] as const;
