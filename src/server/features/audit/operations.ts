import { z } from "zod";
import { AuditAction, AuditEntry, AuditTopic } from "../../../shared/audit.ts";
import { withCurrentRights } from "../../access/rights.ts";
import { requireAdmin } from "../accounts/members.ts";
import { Id, listOf, Paging, pageOf } from "../fields.ts";
import { streamed } from "../files/download.ts";
import { type Context, operation } from "../operation.ts";
import { Download } from "../replies.ts";
import { asText } from "../studies/data/formats.ts";
import { describeEntries } from "./describe.ts";

const Time = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: "must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z",
});
const Exact = z
  .object({
    topic: AuditTopic,
    action: AuditAction,
    userId: Id.describe("Who did it, or asked for it."),
    memberId: Id.describe("Whom it was done to."),
    driveId: Id,
    pageId: Id,
    runId: Id,
  })
  .partial();
const Filters = Exact.extend({
  since: Time.optional().describe("At or after this time. A date means its start in UTC."),
  until: Time.optional().describe("Before this time."),
  order: z.enum(["newest", "oldest"]).default("newest"),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "must be an entry's id")
    .optional()
    .describe(
      "Only entries past the one with this id. With `order=oldest`, polling with the last id seen misses none.",
    ),
});
type Filters = z.output<typeof Filters>;

const EXPORT_BATCH = 1000;

async function readEntries(
  context: Context,
  { since, until, order, cursor, ...exact }: Filters,
  limit: number,
): Promise<{ items: AuditEntry[]; nextCursor: string | null }> {
  await requireAdmin(context);
  const newest = order === "newest";
  let query = context.db.selectFrom("audit").selectAll();
  for (const column of Exact.keyof().options) {
    const value = exact[column];
    if (value) query = query.where(column, "=", value);
  }
  if (since) query = query.where("at", ">=", Date.parse(since));
  if (until) query = query.where("at", "<", Date.parse(until));
  if (cursor) query = query.where("id", newest ? "<" : ">", Number(cursor));
  const found = await query
    .orderBy("id", newest ? "desc" : "asc")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(found, limit, (last) => String(last.id));
  return { items: await describeEntries(context, rows), nextCursor };
}

const COLUMNS: Record<string, (entry: AuditEntry) => string | number | null | undefined> = {
  id: (entry) => entry.id,
  at: (entry) => entry.at,
  action: (entry) => entry.action,
  summary: (entry) => entry.summary,
  user: (entry) => entry.user?.email,
  via: (entry) => entry.via,
  key_id: (entry) => entry.keyId,
  agent_id: (entry) => entry.agent?.id,
  agent: (entry) => entry.agent?.name,
  run_id: (entry) => entry.runId,
  member: (entry) => entry.member?.email,
  drive_id: (entry) => entry.drive?.id,
  drive: (entry) => entry.drive?.name,
  page_id: (entry) => entry.page?.id,
  page: (entry) => entry.page?.name,
  details: ({ details, from, to, grants }) =>
    JSON.stringify({ ...details, from: from?.id, to: to?.id, grants: grants ?? undefined }),
};

/** Each batch is read with the reader's rights as they are then, since a long export outlasts a change to them. */
async function* csvOf(context: Context, filters: Filters): AsyncGenerator<Uint8Array> {
  const { stringify } = await import("csv-stringify/sync");
  yield Buffer.from(stringify([Object.keys(COLUMNS)], { bom: true }));
  let { cursor } = filters;
  do {
    const page = await readEntries(await withCurrentRights(context), { ...filters, cursor }, EXPORT_BATCH);
    const records = page.items.map((entry) =>
      Object.values(COLUMNS).map((cell) => asText(String(cell(entry) ?? ""))),
    );
    yield Buffer.from(stringify(records, { quoted_match: /\r/ }));
    cursor = page.nextCursor ?? undefined;
    // SQLite answers without leaving the event loop, so other requests would otherwise wait for the whole file.
    await new Promise(setImmediate);
  } while (cursor);
}

export const auditOperations = [
  operation({
    name: "list_audit",
    description:
      "Lists changes of access and agents' writes, for a workspace admin. Drives and pages that the caller cannot open have ids and no names.",
    group: "audit",
    effect: "read",
    route: "GET /api/audit",
    input: Filters.extend({ limit: Paging.limit }),
    output: listOf(AuditEntry),
    handler: (context, { limit, ...filters }) => readEntries(context, filters, limit),
  }),
  operation({
    name: "export_audit",
    description:
      "Streams every entry that `list_audit` would give, as CSV that is safe to open in a spreadsheet.",
    group: "audit",
    effect: "read",
    route: "GET /api/audit/export",
    input: Filters,
    output: Download,
    async handler(context, filters) {
      await requireAdmin(context);
      return streamed(csvOf(context, filters), {
        "content-type": "text/csv; charset=utf-8",
        "content-disposition": 'attachment; filename="audit.csv"',
        "cache-control": "no-store",
      });
    },
  }),
] as const;
