import { z } from "zod";
import { Suggestion, SuggestionKind, SuggestionTotal } from "../../../shared/hygiene.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Paging } from "../fields.ts";
import { describeItems } from "../library/items.ts";
import { type Context, Nothing, operation } from "../operation.ts";
import { requirePages } from "../pages/queries.ts";
import { changeTree } from "../pages/tree.ts";
import { portable } from "../search/find.ts";
import { describeTrashing, trashPages } from "./bulk.ts";
import { Trashed } from "./bulk-operations.ts";
import { membersOf, type Proposal } from "./survey.ts";

/** How many of the files that go a suggestion shows. */
const SHOWN_FILES = 8;

const SuggestionId = Id.describe("The id of a suggestion, or of a total, from list_suggestions.");

function stale(): never {
  throw new Refusal(
    "conflict",
    "These files have changed since this was suggested, so nothing was trashed. List the suggestions again.",
  );
}

async function requireSubject(
  context: Context,
  suggestionId: string,
): Promise<{ driveId: string; kind: SuggestionKind }> {
  const [driveId = "", kind] = suggestionId.split(".");
  const subject = { driveId, kind: SuggestionKind.safeParse(kind).data ?? notFound("suggestion") };
  await requireDrive(context, driveId);
  return subject;
}

async function requireProposals(context: Context, suggestionId: string): Promise<Proposal[]> {
  const { actor, search } = context;
  const subject = await requireSubject(context, suggestionId);
  await search.catchUp();
  const found = await search.patterns.run(
    "findProposals",
    { actor: portable(actor), ...subject },
    suggestionId,
  );
  if (found.length > 0) return found;
  if (actor.rights.get(subject.driveId) === "viewer") await requireDrive(context, subject.driveId, "editor");
  return stale();
}

/** The search for proposals holds no lock, so the transaction that applies them looks at their members again. */
async function requireUnchanged(trx: Db, proposals: Proposal[]): Promise<void> {
  const members = proposals.flatMap(membersOf);
  const expected = new Map(members.map(({ id, scopeId, version }) => [id, `${scopeId} ${version ?? null}`]));
  for (const ids of inBatches([...expected.keys()])) {
    const live = trx.selectFrom("pages").select("id").where("trashedAt", "is", null);
    const now = await live
      .leftJoin("fileInfo", "fileInfo.pageId", "pages.id")
      .select(["scopeId", "version"])
      .where("id", "in", ids)
      .execute();
    const same = now.filter(({ id, scopeId, version }) => expected.get(id) === `${scopeId} ${version}`);
    const children = await live.where("parentId", "in", ids).execute();
    if (same.length < ids.length || children.some(({ id }) => !expected.has(id))) stale();
  }
}

const goingIds = (proposals: Proposal[]): string[] =>
  proposals.flatMap(({ trash }) => trash.map(({ id }) => id));

async function describe(context: Context, proposals: Proposal[]): Promise<Suggestion[]> {
  const shown = proposals.map((proposal) => ({ ...proposal, first: proposal.trash.slice(0, SHOWN_FILES) }));
  const ids = shown.flatMap(({ keep, first }) => membersOf({ keep, trash: first })).map(({ id }) => id);
  const items = new Map((await describeItems(context, ids)).map((item) => [item.id, item]));
  return shown.map(({ id, kind, keep, first, trash, saves }) => ({
    id,
    kind,
    keep: (keep && items.get(keep.id)) ?? null,
    trash: first.flatMap((member) => items.get(member.id) ?? []),
    count: trash.length,
    saves,
  }));
}

export const suggestionOperations = [
  operation({
    name: "list_suggestions",
    description:
      "Suggests what to trash in a bucket: exact copies (duplicates), pictures or texts that are nearly the same (similar), large old files (large) and empty folders (empty). Nothing that a page links to is offered. Apply one with apply_suggestion.",
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/suggestions",
    input: z.object({
      bucketId: Id,
      kind: SuggestionKind.optional().describe("Only items of this kind. The totals still cover all."),
      cursor: Paging.cursor,
      limit: Paging.limit.unwrap().default(20),
    }),
    output: listOf(Suggestion).extend({ totals: z.array(SuggestionTotal) }),
    async handler(context, { bucketId: driveId, kind, cursor, limit }) {
      const { actor, search, turn } = context;
      await requireDrive(context, driveId);
      await search.catchUpUnlessFarBehind();
      const from = Number(/^\d{1,9}$/.exec(cursor ?? "")?.[0] ?? 0);
      const listed = await search.patterns.run(
        "listProposals",
        { actor: portable(actor), driveId, kind },
        from,
        limit,
      );
      turn?.read(listed.scopeIds);
      const nextCursor = listed.hasMore ? String(from + limit) : null;
      return { totals: listed.totals, items: await describe(context, listed.proposals), nextCursor };
    },
  }),
  operation({
    name: "apply_suggestion",
    description:
      "Trashes what a suggestion names, or what all those of one kind do. It is refused if the files have changed since they were listed.",
    group: "library",
    effect: "destructive",
    route: "POST /api/suggestions/{suggestionId}/apply",
    input: z.object({ suggestionId: SuggestionId }),
    output: Trashed,
    async affects(context, { suggestionId }) {
      const going = goingIds(await requireProposals(context, suggestionId));
      return describeTrashing(context, await requirePages(context, going, "editor"));
    },
    async handler(context, { suggestionId }) {
      const proposals = await requireProposals(context, suggestionId);
      const fileIds = await changeTree(context, async (tree) => {
        await requireUnchanged(tree.db, proposals);
        return trashPages(tree, await requirePages(tree, goingIds(proposals), "editor"));
      });
      return { trashed: fileIds.length, fileIds };
    },
  }),
  operation({
    name: "dismiss_suggestion",
    description: "Hides a suggestion from the caller until its files change, or shows it again.",
    group: "files",
    effect: "write",
    route: "POST /api/suggestions/{suggestionId}/dismiss",
    input: z.object({ suggestionId: Id, dismissed: z.boolean().default(true) }),
    output: Nothing,
    async handler(context, { suggestionId, dismissed }) {
      const { db, actor } = context;
      const { driveId } = await requireSubject(context, suggestionId);
      const row = { driveId, userId: actor.userId, suggestionId };
      await (dismissed
        ? db
            .insertInto("dismissedSuggestions")
            .values(row)
            .onConflict((conflict) => conflict.doNothing())
        : db.deleteFrom("dismissedSuggestions").where((eb) => eb.and(row))
      ).execute();
      return {};
    },
  }),
] as const;
