import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Mention } from "../../../shared/panel.ts";
import { visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, whole } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { locate } from "../pages/queries.ts";
import { findPages } from "../search/find.ts";
import { fold } from "../search/words.ts";
import { requirePanel } from "./access.ts";

const OFFERED = 20;
/** People come after pages, but always have this much room. */
const PEOPLE = 4;
const REMEMBERED = 200;

export const membersOf = (db: Db, workspaceId: string): Promise<{ id: string; name: string }[]> =>
  db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .select(["id", "name"])
    .where("workspaceId", "=", workspaceId)
    .orderBy("name")
    .execute();

export async function noteMentioned(db: Db, userId: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const at = Date.now();
  await db
    .insertInto("panelMentions")
    .values([...new Set(ids)].map((targetId) => ({ userId, targetId, at })))
    .onConflict((conflict) => conflict.columns(["userId", "targetId"]).doUpdateSet({ at }))
    .execute();
}

/** A bucket's pages whose paths match, or with no words its newest; and those of `recent` that are in it. */
async function pagesFor(context: Context, driveId: string, q: string, recent: string[]): Promise<Mention[]> {
  const open = context.db
    .selectFrom("pages")
    .select(["id", "parentId", "title", "type"])
    .where("driveId", "=", driveId)
    .where("trashedAt", "is", null)
    .where(visible(context.actor.rights));
  const known = recent.length > 0 ? await open.where("id", "in", recent).execute() : [];
  const others = q
    ? (await findPages(context, { driveId, q, mode: "text", limit: 2 * OFFERED })).items
    : await locate(context, await open.orderBy("updatedAt", "desc").limit(OFFERED).execute());
  return [...(await locate(context, known)), ...others].map(({ id, title, type, path }) => ({
    type: type === "FOLDER" ? "folder" : "file",
    id,
    title,
    path,
  }));
}

export const mentionOperations = [
  operation({
    name: "list_mentions",
    description:
      "Offers a bucket's files and folders, and the workspace's people, for an @-mention: those that the caller mentioned last come first.",
    group: "conversations",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/agent/mentions",
    input: z.object({
      workspaceId: Id,
      bucketId: Id.optional().describe("Only people are offered when absent."),
      q: z.string().trim().max(LIMITS.titleChars).default(""),
    }),
    output: listOf(Mention),
    async handler(context, { workspaceId, bucketId, q }) {
      const { db, actor } = context;
      await requirePanel(context, workspaceId);
      if (bucketId) await requireDrive(context, bucketId);
      const mentioned = await db
        .selectFrom("panelMentions")
        .select("targetId")
        .where("userId", "=", actor.userId)
        .orderBy("at", "desc")
        .limit(REMEMBERED)
        .execute();
      const recent = mentioned.map(({ targetId }) => targetId);
      const pages = bucketId ? await pagesFor(context, bucketId, q, recent) : [];
      const members = await membersOf(db, workspaceId);
      const people = members.map(({ id, name }): Mention => ({ type: "person", id, title: name }));

      const words = fold(q).match(/\S+/g) ?? [];
      const rank = ({ id }: Mention): number => (recent.includes(id) ? recent.indexOf(id) : REMEMBERED);
      const best = (items: Mention[], count: number): Mention[] =>
        [...new Map(items.map((item) => [item.id, item])).values()]
          .filter(({ title }) => words.every((word) => fold(title).includes(word)))
          .sort((a, b) => rank(a) - rank(b))
          .slice(0, count);
      const named = best(people, OFFERED);
      return whole(best([...best(pages, OFFERED - Math.min(named.length, PEOPLE)), ...named], OFFERED));
    },
  }),
] as const;
