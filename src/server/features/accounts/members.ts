import { z } from "zod";
import { startSession } from "../../access/credentials.ts";
import type { Db } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { hashToken } from "../../platform/secrets.ts";
import type { Tables } from "../../platform/tables.ts";
import { type AuditEvent, record } from "../audit/record.ts";
import { addDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";

export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.unicodeEmail, "must be an email address");
export const MemberRole = z.enum(["admin", "member"]);

type Membership = Tables["members"];

/** The caller's membership of a workspace, or of their first one. */
export async function requireMembership(
  { db, actor }: Pick<Context, "db" | "actor">,
  workspaceId?: string,
): Promise<Membership> {
  const memberships = await db
    .selectFrom("members")
    .selectAll()
    .where("userId", "=", actor.userId)
    .orderBy("createdAt")
    .execute();
  return (
    memberships.find((member) => workspaceId === undefined || member.workspaceId === workspaceId) ??
    notFound("workspace")
  );
}

export async function requireAdmin(
  context: Pick<Context, "db" | "actor">,
  workspaceId?: string,
): Promise<Membership> {
  const membership = await requireMembership(context, workspaceId);
  if (membership.role !== "admin") throw new Refusal("forbidden", "Only a workspace admin can do this.");
  return membership;
}

export async function hasAdmin(db: Db): Promise<boolean> {
  return Boolean(
    await db.selectFrom("members").select("userId").where("role", "=", "admin").limit(1).executeTakeFirst(),
  );
}

/** The oldest workspace, created if there is none. */
export async function firstWorkspace(trx: Db, name = "Workspace"): Promise<string> {
  const first = await trx
    .selectFrom("workspaces")
    .select("id")
    .orderBy("createdAt")
    .limit(1)
    .executeTakeFirst();
  if (first) return first.id;
  const id = newId();
  await trx.insertInto("workspaces").values({ id, name, createdAt: Date.now() }).execute();
  return id;
}

export const findUser = (db: Db, email: string): Promise<Tables["users"] | undefined> =>
  db.selectFrom("users").selectAll().where("email", "=", email).executeTakeFirst();

export interface Newcomer {
  email: string;
  name: string;
  passwordHash: string;
  role: Membership["role"];
  selfClaimed?: boolean;
}

/** Adds a member with their private drive, and gives their user id. A removed member gets their old account back. */
export async function addMember(
  trx: Db,
  workspaceId: string,
  { role, selfClaimed, ...account }: Newcomer,
): Promise<string> {
  const createdAt = Date.now();
  const known = await findUser(trx, account.email);
  const userId = known?.id ?? newId();
  if (known) {
    if (await isMember(trx, userId)) {
      throw new Refusal("conflict", `${account.email} is already a member.`);
    }
    await trx
      .updateTable("users")
      .set({ passwordHash: account.passwordHash })
      .where("id", "=", userId)
      .execute();
    // The address may have passed to someone else.
    await trx.deleteFrom("identities").where("userId", "=", userId).execute();
  } else {
    await trx
      .insertInto("users")
      .values({ id: userId, ...account, selfClaimed: selfClaimed ? 1 : 0, createdAt })
      .execute();
    await trx.insertInto("authors").values({ id: userId, kind: "person", name: account.name }).execute();
    await addDrive(trx, userId, { workspaceId, name: "Your Pages", ownerId: userId });
  }
  await trx.insertInto("members").values({ workspaceId, userId, role, createdAt }).execute();
  return userId;
}

/** Starts a session and gives its token. Ends the transaction's work, by recording the sign-in after `events`. */
export async function admit(
  trx: Db,
  userId: string,
  how: Pick<AuditEvent, "method" | "address">,
  events: AuditEvent[] = [],
): Promise<string> {
  const session = await startSession(trx, userId);
  await record(trx, { userId }, ...events, { action: "sign_in.succeeded", ...how });
  return session;
}

export const recordRefusal = (db: Db, attempt: Omit<AuditEvent, "action">): Promise<void> =>
  db.transaction().execute((trx) => record(trx, {}, { action: "sign_in.failed", ...attempt }));

export const isMember = async (db: Db, userId: string): Promise<boolean> =>
  Boolean(await db.selectFrom("members").select("role").where("userId", "=", userId).executeTakeFirst());

/** Sets a password, and ends every session but `keptSession`. */
export async function setPassword(
  trx: Db,
  userId: string,
  passwordHash: string,
  keptSession = "",
): Promise<void> {
  await trx.updateTable("users").set({ passwordHash }).where("id", "=", userId).execute();
  await trx
    .deleteFrom("sessions")
    .where("userId", "=", userId)
    .where("tokenHash", "!=", hashToken(keptSession))
    .execute();
}
