import type { Drive, Grant, Role } from "../../../shared/pages.ts";
import { abilities, type Rights, requireRole, visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import type { Tables } from "../../platform/tables.ts";
import { audit, inScope } from "../audit/record.ts";
import type { Context } from "../operation.ts";
import type { TreeContext } from "../pages/tree.ts";

export type DriveRow = Tables["drives"];

/** The drives in which these rights open anything: the drive itself, or a restricted page in it. */
export function openDrives(db: Db, rights: Rights, driveId?: string): Promise<DriveRow[]> {
  return db
    .selectFrom("drives")
    .selectAll()
    .where((eb) =>
      eb.or([
        visible(rights, "drives.id"),
        eb(
          "drives.id",
          "in",
          eb.selectFrom("pages").select("pages.driveId").where(visible(rights, "pages.id")),
        ),
      ]),
    )
    .$if(driveId !== undefined, (query) => query.where("drives.id", "=", driveId ?? ""))
    .orderBy("createdAt")
    .orderBy("id")
    .execute();
}

/** Tells a turn that these drives' names are in a result. Without a drive's own scope, its pages' stand for it. */
export async function readDrives(
  { db, actor, turn }: Pick<Context, "db" | "actor" | "turn">,
  driveIds: string[],
): Promise<void> {
  if (!turn) return;
  turn.read(driveIds.filter((id) => actor.rights.has(id)));
  const closed = driveIds.filter((id) => !actor.rights.has(id));
  if (closed.length === 0) return;
  const pages = db.selectFrom("pages").select("id").where(visible(actor.rights, "pages.id"));
  turn.read((await pages.where("driveId", "in", closed).execute()).map((page) => page.id));
}

/** The drive, if the actor holds `role` on it; with no role, if anything in it is open to them. */
export async function requireDrive(
  { db, actor, turn }: Pick<Context, "db" | "actor" | "turn">,
  driveId: string,
  role?: Role,
): Promise<DriveRow> {
  const [drive] = await openDrives(db, actor.rights, driveId);
  if (turn?.closed && (!drive || (role && !actor.rights.has(driveId)))) {
    const named = await db.selectFrom("drives").select("name").where("id", "=", driveId).executeTakeFirst();
    if (named) turn.closed(driveId, named.name);
  }
  if (!drive) notFound("drive");
  await readDrives({ db, actor, turn }, [driveId]);
  if (role && !actor.rights.has(driveId))
    throw new Refusal("forbidden", "You can open only some pages of this drive.");
  if (role) requireRole(actor.rights, driveId, role, "drive");
  return drive;
}

export function describeDrive(
  { rights, userId }: Context["actor"],
  { ownerId, createdAt: _, ...drive }: DriveRow,
): Drive {
  return {
    ...drive,
    personal: ownerId === userId,
    intelligence: drive.intelligence === 1,
    agentEnabled: drive.agentEnabled === 1,
    role: rights.get(drive.id) ?? null,
    can: abilities(rights, drive.id),
  };
}

/** A drive that only `userId` can open, unless it has an `everyoneRole`. */
export async function addDrive(
  trx: Db,
  userId: string,
  drive: Pick<DriveRow, "workspaceId" | "name"> & Partial<Pick<DriveRow, "ownerId" | "everyoneRole">>,
): Promise<DriveRow> {
  const row = await trx
    .insertInto("drives")
    .values({ ...drive, id: newId(), intelligence: 0, agentEnabled: 0, createdAt: Date.now() })
    .returningAll()
    .executeTakeFirstOrThrow();
  await setGrant(trx, { scopeId: row.id, driveId: row.id, userId, role: "admin" });
  return row;
}

export async function setGrant(trx: Db, grant: Tables["grants"]): Promise<void> {
  await trx
    .insertInto("grants")
    .values(grant)
    .onConflict((conflict) => conflict.columns(["scopeId", "userId"]).doUpdateSet({ role: grant.role }))
    .execute();
}

const grantsOfMembers = (db: Db) =>
  db
    .selectFrom("grants")
    .innerJoin("drives", "drives.id", "grants.driveId")
    .innerJoin("members", (join) =>
      join
        .onRef("members.userId", "=", "grants.userId")
        .onRef("members.workspaceId", "=", "drives.workspaceId"),
    );

export function grantsOn(db: Db, scopeId: string): Promise<Grant[]> {
  return grantsOfMembers(db)
    .innerJoin("users", "users.id", "grants.userId")
    .select(["grants.userId", "users.name", "users.email", "grants.role"])
    .where("scopeId", "=", scopeId)
    .orderBy("users.name")
    .execute();
}

export async function requireMembers(db: Db, driveId: string, userIds: string[]): Promise<void> {
  const members = await db
    .selectFrom("members")
    .innerJoin("drives", "drives.workspaceId", "members.workspaceId")
    .select("userId")
    .where("drives.id", "=", driveId)
    .execute();
  const known = new Set(members.map((member) => member.userId));
  if (!userIds.every((userId) => known.has(userId))) notFound("member");
}

/**
 * Takes a user out of these scopes. Where they were the last admin, the most senior member left becomes one.
 * What only they were granted goes to its heir; with none, the grant stays, and opens nothing until they rejoin.
 */
export async function revokeGrants(
  tree: TreeContext,
  grants: Tables["grants"][],
  heirOf: (grant: Tables["grants"]) => string | undefined,
): Promise<void> {
  const trx = tree.db;
  for (const grant of grants) {
    const others = await grantsOfMembers(trx)
      .selectAll("grants")
      .where("scopeId", "=", grant.scopeId)
      .where("grants.userId", "!=", grant.userId)
      .orderBy("grants.role")
      .orderBy("members.createdAt")
      .execute();
    // The roles sort as admin, editor, viewer.
    const successor = others[0]?.userId ?? heirOf(grant);
    if (!successor) continue;
    await trx
      .deleteFrom("grants")
      .where("scopeId", "=", grant.scopeId)
      .where("userId", "=", grant.userId)
      .execute();
    if (grant.role !== "admin" || others[0]?.role === "admin") continue;
    await setGrant(trx, { ...grant, userId: successor });
    audit(tree, { action: "sharing.inherited", ...inScope(grant), memberId: successor });
  }
}
