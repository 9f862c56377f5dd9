import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Grant, Role } from "../../../shared/pages.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { audit } from "../audit/record.ts";
import { grantsOn, requireMembers, setGrant } from "../drives/queries.ts";
import { Id } from "../fields.ts";
import { operation } from "../operation.ts";
import { type PageRow, requirePage, subtree } from "./queries.ts";
import { changeTree, updatePages } from "./tree.ts";

const Access = z.object({
  restricted: z.boolean(),
  inheritedFrom: z
    .object({ id: z.string(), title: z.string() })
    .nullable()
    .describe("The restricted page above this one that decides its access."),
  grants: z.array(Grant).describe("The page's own if it is restricted, else those that it inherits."),
});

async function describeAccess(
  db: Db,
  page: Pick<PageRow, "id" | "scopeId">,
): Promise<z.infer<typeof Access>> {
  const restricted = page.scopeId === page.id;
  const scope = await db
    .selectFrom("pages")
    .select(["id", "title"])
    .where("id", "=", page.scopeId)
    .executeTakeFirst();
  return {
    restricted,
    inheritedFrom: restricted ? null : (scope ?? null),
    grants: await grantsOn(db, page.scopeId),
  };
}

export const restrictionOperations = [
  operation({
    name: "get_page_access",
    description: "Tells who can open a page, and why.",
    group: "pages",
    effect: "read",
    route: "GET /api/pages/{pageId}/access",
    input: z.object({ pageId: Id }),
    output: Access,
    handler: async (context, { pageId }) =>
      describeAccess(context.db, await requirePage(context, pageId, "viewer")),
  }),
  operation({
    name: "set_page_access",
    description:
      "Restricts a page and its subtree to the people granted, or lifts that. Needs the admin role. The caller keeps access.",
    group: "pages",
    effect: "write",
    route: "PUT /api/pages/{pageId}/access",
    input: z.object({
      pageId: Id,
      restricted: z.boolean(),
      grants: z
        .array(z.object({ userId: Id, role: Role }))
        .max(LIMITS.listItems)
        .default([]),
    }),
    output: Access,
    handler: (context, { pageId, restricted, grants }) =>
      changeTree(context, async (tree) => {
        const { db, actor } = tree;
        const page = await requirePage(tree, pageId, "admin");
        const { driveId } = page;
        const outerScopeId = page.parentScopeId ?? driveId;
        if (!restricted && !actor.rights.has(outerScopeId)) {
          throw new Refusal(
            "forbidden",
            "Lifting this restriction would lock you out, since you cannot open what holds the page.",
          );
        }
        const scopeId = restricted ? pageId : outerScopeId;
        await updatePages(
          db,
          (await subtree(db, pageId)).filter((below) => below.scopeId === page.scopeId),
          { scopeId },
        );
        await db.deleteFrom("grants").where("scopeId", "=", pageId).execute();
        if (restricted) {
          await requireMembers(
            db,
            driveId,
            grants.map((grant) => grant.userId),
          );
          for (const grant of [...grants, { userId: actor.userId, role: "admin" } as const])
            await setGrant(db, { ...grant, driveId, scopeId });
        }
        if (restricted) {
          const held = (await grantsOn(db, pageId)).map(({ userId, role }) => ({ userId, role }));
          audit(tree, { action: "sharing.restricted", driveId, pageId, grants: held });
        } else if (page.scopeId === pageId) audit(tree, { action: "sharing.unrestricted", driveId, pageId });
        tree.accessChanged();
        for (const touched of [scopeId, outerScopeId]) tree.touch(driveId, touched);
        return describeAccess(db, { id: pageId, scopeId });
      }),
  }),
] as const;
