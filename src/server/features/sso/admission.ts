import { authenticate } from "../../access/credentials.ts";
import type { Db } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";
import { findLink, spendLink } from "../accounts/links.ts";
import { addMember, findUser, firstWorkspace, hasAdmin, isMember, setPassword } from "../accounts/members.ts";
import { NO_PASSWORD } from "../accounts/passwords.ts";
import type { AuditEvent } from "../audit/record.ts";
import type { Visitor } from "./claims.ts";
import { Denied } from "./denied.ts";

type User = Tables["users"];
type Link = Tables["links"];

export interface Admitted {
  userId: string;
  /** What changed, for the audit log. */
  events: AuditEvent[];
}

export const userOfVisitor = (db: Db, { issuer, subject }: Visitor): Promise<User | undefined> =>
  db
    .selectFrom("identities")
    .innerJoin("users", "users.id", "identities.userId")
    .selectAll("users")
    .where((eb) => eb.and({ issuer, subject }))
    .executeTakeFirst();

async function connect(trx: Db, userId: string, { issuer, subject }: Visitor): Promise<AuditEvent> {
  await trx
    .insertInto("identities")
    .values({ issuer, subject, userId })
    .onConflict((conflict) => conflict.columns(["userId", "issuer"]).doUpdateSet({ subject }))
    .execute();
  return { action: "sign_in.linked", host: new URL(issuer).host };
}

/** Gives a member their first account at this provider or, with their reset link, another in place of every way in. */
async function admitMember(
  trx: Db,
  { id: userId, selfClaimed }: User,
  visitor: Visitor,
  { link, session = "" }: { link: Link | undefined; session: string | undefined },
): Promise<Admitted> {
  const identities = trx.selectFrom("identities").select("subject");
  if (link?.kind === "reset") {
    await spendLink(trx, link);
    await setPassword(trx, userId, NO_PASSWORD);
  } else if (await identities.where((eb) => eb.and({ userId, issuer: visitor.issuer })).executeTakeFirst())
    throw new Denied("other_account");
  // Whoever typed the address may not be its owner, who would then be working in an account open to them.
  else if (selfClaimed && (await authenticate(trx, { kind: "session", token: session }))?.userId !== userId)
    throw new Denied("password_first");
  return { userId, events: [await connect(trx, userId, visitor)] };
}

async function admitNewcomer(trx: Db, email: string, visitor: Visitor, link?: Link): Promise<Admitted> {
  if (link) await spendLink(trx, link);
  const role = link?.role ?? "member";
  const name = visitor.name ?? email.slice(0, email.lastIndexOf("@"));
  const workspaceId = link?.workspaceId ?? (await firstWorkspace(trx));
  const userId = await addMember(trx, workspaceId, { email, name, role, passwordHash: NO_PASSWORD });
  const joined = {
    action: "member.joined",
    memberId: userId,
    role,
    method: link ? "link" : "domain",
  } as const;
  return { userId, events: [joined, await connect(trx, userId, visitor)] };
}

/**
 * Decides which member a visitor is, or makes them one. `token` is the invitation or reset link that they came
 * from, and `session` their browser's. Throws `Denied` before anything has changed.
 */
export async function admitVisitor(
  trx: Db,
  visitor: Visitor,
  { token, session, domains }: { token: string | undefined; session: string | undefined; domains: string[] },
): Promise<Admitted> {
  const known = await userOfVisitor(trx, visitor);
  // Someone who is in already leaves a link for whom it was meant.
  if (known && (await isMember(trx, known.id))) return { userId: known.id, events: [] };

  const link = token ? await findLink(trx, token) : undefined;
  if (token && (!link || link.kind === "setup")) throw new Denied("link_expired");
  const email = known?.email ?? visitor.email ?? link?.email;
  if (link?.email && link.email !== email) throw new Denied("wrong_address");
  const user = known ?? (email ? await findUser(trx, email) : undefined);
  // For a new account, an invitation to the address vouches for it, as it does with a password.
  if (!email || !(known || visitor.verified || (link?.email && !user))) throw new Denied("unverified");

  if (user && (await isMember(trx, user.id))) return admitMember(trx, user, visitor, { link, session });
  if (user && !(link?.kind === "invite" && link.email)) throw new Denied("removed");
  const isListed = domains.includes(email.slice(email.lastIndexOf("@") + 1));
  if (!link && !(isListed && (await hasAdmin(trx)))) throw new Denied("not_invited");
  return admitNewcomer(trx, email, visitor, link);
}
