import { type Expression, type SqlBool, sql } from "kysely";
import type { Abilities, Role } from "../../shared/pages.ts";
import type { Db } from "../platform/database.ts";
import { notFound, Refusal } from "../platform/errors.ts";
import { prepared } from "../platform/prepared.ts";

/** The role held in each scope. A scope is a drive, or a restricted page with the pages under it. */
export type Rights = ReadonlyMap<string, Role>;

const LEVEL: Record<Role, number> = { viewer: 1, editor: 2, admin: 3 };

export const atLeast = (role: Role | undefined, needed: Role): boolean =>
  role !== undefined && LEVEL[role] >= LEVEL[needed];

/** Every (user, scope, role) there is: by grant or by a drive shared with all, for current members only. */
function holdings(db: Db) {
  const membersOfDrives = db
    .selectFrom("drives")
    .innerJoin("members", "members.workspaceId", "drives.workspaceId");
  const granted = membersOfDrives
    .innerJoin("grants", (join) =>
      join.onRef("grants.driveId", "=", "drives.id").onRef("grants.userId", "=", "members.userId"),
    )
    .select(["grants.userId", "grants.scopeId", "grants.role"]);
  const shared = membersOfDrives
    .where("drives.everyoneRole", "is not", null)
    .select(["members.userId", "drives.id as scopeId", sql.ref<Role>("drives.everyoneRole").as("role")]);
  return db.selectFrom(granted.unionAll(shared).as("holdings")).selectAll();
}

const holdingsOf = prepared((db, userId: string) => holdings(db).where("userId", "=", userId));

export async function loadRights(db: Db, userId: string): Promise<Rights> {
  const rights = new Map<string, Role>();
  for (const { scopeId, role } of await holdingsOf(db, userId)) {
    if (!atLeast(rights.get(scopeId), role)) rights.set(scopeId, role);
  }
  return rights;
}

/** For work that outlasts the start of its request: the same caller, less the roles that they have since lost. */
export async function withCurrentRights<C extends { db: Db; actor: { userId: string; rights: Rights } }>(
  context: C,
): Promise<C> {
  const { db, actor } = context;
  const rights = new Map<string, Role>();
  for (const [scopeId, role] of await loadRights(db, actor.userId)) {
    const before = actor.rights.get(scopeId);
    if (before) rights.set(scopeId, atLeast(role, before) ? before : role);
  }
  return { ...context, actor: { ...actor, rights } };
}

/** The users who can open a scope. */
export async function readersOf(db: Db, scopeId: string): Promise<Set<string>> {
  const rows = await holdings(db).where("scopeId", "=", scopeId).execute();
  return new Set(rows.map((row) => row.userId));
}

/** The scopes that every reader of `scopeId` can open: what may be shown there. */
export async function scopesSharedByReaders(db: Db, scopeId: string): Promise<Set<string>> {
  const readers = [...(await readersOf(db, scopeId))];
  if (readers.length === 0) return new Set();
  const rows = await holdings(db)
    .clearSelect()
    .select("scopeId")
    .where("userId", "in", readers)
    .groupBy("scopeId")
    .having((eb) => eb.fn.count("userId").distinct(), "=", readers.length)
    .execute();
  return new Set(rows.map((row) => row.scopeId));
}

/** The one filter for lists and searches: true where the scope in `column` is open to these rights. */
export function visible(rights: Rights, column = "pages.scopeId"): Expression<SqlBool> {
  return rights.size === 0 ? sql`1 = 0` : sql`${sql.ref(column)} in (${sql.join([...rights.keys()])})`;
}

/** Refuses with 404 what the rights cannot see, and with 403 what they see but may not do. */
export function requireRole(rights: Rights, scopeId: string, needed: Role, what: string): void {
  const role = rights.get(scopeId) ?? notFound(what);
  if (!atLeast(role, needed)) {
    throw new Refusal("forbidden", `This needs the ${needed} role on the ${what}; yours is ${role}.`);
  }
}

export function abilities(rights: Rights, scopeId: string): Abilities {
  const role = rights.get(scopeId);
  return { edit: atLeast(role, "editor"), manage: atLeast(role, "admin") };
}
