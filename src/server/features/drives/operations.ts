import { z } from "zod";
import { Drive, Grant, Role } from "../../../shared/pages.ts";
import { loadRights } from "../../access/rights.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { addJobs } from "../../platform/jobs.ts";
import type { Flag } from "../../platform/tables.ts";
import { requireMembership } from "../accounts/members.ts";
import { audit, recorded } from "../audit/record.ts";
import { Id, listOf, Title, whole } from "../fields.ts";
import { ModelId, Provider } from "../models/defaults.ts";
import { Nothing, operation } from "../operation.ts";
import { erasePages } from "../pages/trash.ts";
import { changeTree, requireWholeSubtree, type TreeContext } from "../pages/tree.ts";
import {
  addDrive,
  type DriveRow,
  describeDrive,
  grantsOn,
  openDrives,
  readDrives,
  requireDrive,
  requireMembers,
  revokeGrants,
  setGrant,
} from "./queries.ts";

const flag = (value: boolean | undefined): Flag | undefined =>
  value === undefined ? undefined : value ? 1 : 0;

function refusePersonal(drive: DriveRow, verb: string): void {
  if (drive.ownerId)
    throw new Refusal(
      "forbidden",
      `${drive.name} is private and cannot be ${verb}. Move pages to another drive instead.`,
    );
}

async function requireAnotherAdmin({ db }: TreeContext, driveId: string, userId: string): Promise<void> {
  if ((await grantsOn(db, driveId)).some((grant) => grant.role === "admin" && grant.userId !== userId))
    return;
  throw new Refusal("conflict", "A drive needs an admin. Make someone else an admin first.");
}

function auditSettings(tree: TreeContext, before: DriveRow, after: DriveRow): void {
  const { id: driveId, everyoneRole: role, aiProvider: provider, aiModel: model } = after;
  if (role !== before.everyoneRole) audit(tree, { action: "sharing.everyone_set", driveId, role });
  const ai = ["aiProvider", "aiModel", "intelligence", "agentEnabled"] as const;
  if (ai.every((setting) => before[setting] === after[setting])) return;
  const switches = { intelligence: after.intelligence === 1, agentEnabled: after.agentEnabled === 1 };
  audit(tree, { action: "settings.drive_ai_set", driveId, provider, model, ...switches });
}

export const driveOperations = [
  operation({
    name: "list_drives",
    description: "Lists the drives that you can open. Each holds one tree of pages.",
    group: "read",
    effect: "read",
    route: "GET /api/drives",
    input: z.object({}),
    output: listOf(Drive),
    async handler({ db, actor, turn }) {
      const drives = await openDrives(db, actor.rights);
      await readDrives(
        { db, actor, turn },
        drives.map((drive) => drive.id),
      );
      return whole(drives.map((drive) => describeDrive(actor, drive)));
    },
  }),
  operation({
    name: "create_drive",
    description: "Creates a drive that is private to the caller until they share it.",
    group: "drives",
    effect: "write",
    route: "POST /api/drives",
    status: 201,
    input: z.object({ name: Title, workspaceId: Id.optional() }),
    output: Drive,
    async handler(context, { name, workspaceId }) {
      const { db, bus, actor } = context;
      const membership = await requireMembership(context, workspaceId);
      const drive = await recorded<DriveRow>(
        context,
        ({ id }) => ({ action: "sharing.drive_created", driveId: id }),
        (trx) => addDrive(trx, actor.userId, { workspaceId: membership.workspaceId, name }),
      );
      await bus.publish("access", { userId: actor.userId });
      return describeDrive({ ...actor, rights: await loadRights(db, actor.userId) }, drive);
    },
  }),
  operation({
    name: "get_drive",
    description: "Gives a drive's settings and what the caller may do in it.",
    group: "drives",
    effect: "read",
    route: "GET /api/drives/{driveId}",
    input: z.object({ driveId: Id }),
    output: Drive,
    handler: async (context, { driveId }) =>
      describeDrive(context.actor, await requireDrive(context, driveId)),
  }),
  operation({
    name: "update_drive",
    description:
      "Changes a drive's settings. `everyoneRole` shares it with the whole workspace. Needs the admin role.",
    group: "drives",
    effect: "write",
    route: "PATCH /api/drives/{driveId}",
    input: z.object({
      driveId: Id,
      name: Title.optional(),
      everyoneRole: Drive.shape.everyoneRole.optional(),
      aiProvider: Provider.nullish(),
      aiModel: ModelId.nullish(),
      intelligence: z.boolean().optional(),
      agentEnabled: z.boolean().optional(),
    }),
    output: Drive,
    handler: (context, { driveId, intelligence, agentEnabled, ...settings }) =>
      changeTree(context, async (tree) => {
        const drive = await requireDrive(tree, driveId, "admin");
        if (settings.everyoneRole) refusePersonal(drive, "shared");
        const values = {
          ...settings,
          name: settings.name ?? drive.name,
          intelligence: flag(intelligence),
          agentEnabled: flag(agentEnabled),
        };
        const changed = await tree.db
          .updateTable("drives")
          .set(values)
          .where("id", "=", driveId)
          .returningAll()
          .executeTakeFirstOrThrow();
        await addJobs(tree.db, "review", [driveId]);
        auditSettings(tree, drive, changed);
        tree.accessChanged();
        return describeDrive(context.actor, changed);
      }),
  }),
  operation({
    name: "delete_drive",
    description: "Deletes a drive and all its pages for good. Needs the admin role.",
    group: "drives",
    effect: "destructive",
    route: "DELETE /api/drives/{driveId}",
    input: z.object({ driveId: Id }),
    output: Nothing,
    handler: (context, { driveId }) =>
      changeTree(context, async (tree) => {
        refusePersonal(await requireDrive(tree, driveId, "admin"), "deleted");
        const pages = await tree.db
          .selectFrom("pages")
          .select(["id", "scopeId"])
          .where("driveId", "=", driveId)
          .execute();
        requireWholeSubtree(tree, pages, "delete");
        await erasePages(tree, pages);
        await tree.db.deleteFrom("drives").where("id", "=", driveId).execute();
        audit(tree, { action: "sharing.drive_deleted", driveId });
        tree.accessChanged();
        return {};
      }),
  }),
  operation({
    name: "list_drive_members",
    description: "Lists the people who have been given a role in a drive.",
    group: "drives",
    effect: "read",
    route: "GET /api/drives/{driveId}/members",
    input: z.object({ driveId: Id }),
    output: listOf(Grant),
    async handler(context, { driveId }) {
      await requireDrive(context, driveId, "viewer");
      return whole(await grantsOn(context.db, driveId));
    },
  }),
  operation({
    name: "set_drive_member",
    description: "Gives a workspace member a role in a drive. Needs the admin role.",
    group: "drives",
    effect: "write",
    route: "PUT /api/drives/{driveId}/members/{userId}",
    input: z.object({ driveId: Id, userId: Id, role: Role }),
    output: Grant,
    handler: (context, { driveId, userId, role }) =>
      changeTree(context, async (tree) => {
        refusePersonal(await requireDrive(tree, driveId, "admin"), "shared");
        await requireMembers(tree.db, driveId, [userId]);
        if (role !== "admin") await requireAnotherAdmin(tree, driveId, userId);
        await setGrant(tree.db, { scopeId: driveId, driveId, userId, role });
        audit(tree, { action: "sharing.granted", driveId, memberId: userId, role });
        tree.accessChanged();
        return (
          (await grantsOn(tree.db, driveId)).find((grant) => grant.userId === userId) ?? notFound("member")
        );
      }),
  }),
  operation({
    name: "remove_drive_member",
    description:
      "Takes away a member's role in a drive and in its restricted pages. Needs the admin role, unless the caller is leaving.",
    group: "drives",
    effect: "write",
    route: "DELETE /api/drives/{driveId}/members/{userId}",
    input: z.object({ driveId: Id, userId: Id }),
    output: Nothing,
    handler: (context, { driveId, userId }) =>
      changeTree(context, async (tree) => {
        const { db, actor } = tree;
        refusePersonal(
          await requireDrive(tree, driveId, userId === actor.userId ? undefined : "admin"),
          "left",
        );
        await requireAnotherAdmin(tree, driveId, userId);
        const heir = (await grantsOn(db, driveId)).find(
          (grant) => grant.role === "admin" && grant.userId !== userId,
        );
        const grants = await db
          .selectFrom("grants")
          .selectAll()
          .where("driveId", "=", driveId)
          .where("userId", "=", userId)
          .execute();
        if (grants.length > 0) audit(tree, { action: "sharing.revoked", driveId, memberId: userId });
        await revokeGrants(tree, grants, () => heir?.userId);
        tree.accessChanged();
        return {};
      }),
  }),
] as const;
