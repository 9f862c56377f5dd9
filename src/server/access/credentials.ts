import type { Bus, Topics } from "../platform/bus.ts";
import type { Db } from "../platform/database.ts";
import { Refusal } from "../platform/errors.ts";
import { prepared } from "../platform/prepared.ts";
import { hashToken, newToken } from "../platform/secrets.ts";
import type { Actor, KeyScope } from "./actor.ts";
import { loadRights } from "./rights.ts";

export interface Credential {
  kind: "session" | "key";
  token: string;
}

export const SESSION_SECONDS = 90 * 24 * 3600;

export async function startSession(db: Db, userId: string): Promise<string> {
  const token = newToken();
  const now = Date.now();
  await db.deleteFrom("sessions").where("expiresAt", "<", now).execute();
  await db
    .insertInto("sessions")
    .values({ tokenHash: hashToken(token), userId, expiresAt: now + SESSION_SECONDS * 1000 })
    .execute();
  return token;
}

async function actorOf(db: Db, user: { id: string; name: string }, keyScopes?: KeyScope[]): Promise<Actor> {
  const author = { id: user.id, name: user.name, kind: "person" } as const;
  return { userId: user.id, author, rights: await loadRights(db, user.id), keyScopes };
}

/** A member with the rights that they hold now. */
export async function memberActor(db: Db, userId: string): Promise<Actor> {
  return actorOf(
    db,
    await db.selectFrom("users").select(["id", "name"]).where("id", "=", userId).executeTakeFirstOrThrow(),
  );
}

const userOfKey = prepared((db, tokenHash: string) =>
  db
    .selectFrom("users")
    .innerJoin("apiKeys", "apiKeys.userId", "users.id")
    .select(["users.id", "users.name", "scopes", "apiKeys.id as keyId"])
    .where("tokenHash", "=", tokenHash),
);

const userOfSession = prepared((db, tokenHash: string, now: number) =>
  db
    .selectFrom("users")
    .innerJoin("sessions", "sessions.userId", "users.id")
    .select(["users.id", "users.name"])
    .where("tokenHash", "=", tokenHash)
    .where("expiresAt", ">", now),
);

export async function authenticate(db: Db, { kind, token }: Credential): Promise<Actor | undefined> {
  if (kind === "key") {
    const [key] = await userOfKey(db, hashToken(token));
    return key && { ...(await actorOf(db, key, JSON.parse(key.scopes))), keyId: key.keyId };
  }
  const [user] = await userOfSession(db, hashToken(token), Date.now());
  return user && actorOf(db, user);
}

/** What was set going through a key ends with it. */
export async function isRevoked(db: Db, { keyId }: Pick<Actor, "keyId">): Promise<boolean> {
  return !!keyId && !(await db.selectFrom("apiKeys").select("id").where("id", "=", keyId).executeTakeFirst());
}

/** One look-up for each credential and change, however many streams the credential has open. */
const lookups = new WeakMap<Topics["access"], Map<string, Promise<Actor | undefined>>>();

export interface Subscription {
  credential: Credential;
  userId: string;
  /** Gets the actor as it is now, and throws if the subscription may not go on. */
  check(actor: Actor): void | Promise<void>;
  /** Ends it. `refused` is false when the check itself failed, so that the caller may try again. */
  revoke(refused: boolean): void;
}

/**
 * Keeps a socket or stream within its caller's access: checks it now and after every change. Send nothing
 * before `checked` resolves, and call `stop` when it ends.
 */
export function watchAccess(
  { db, bus }: { db: Db; bus: Bus },
  subscription: Subscription,
): { checked: Promise<void>; stop(): void } {
  const { credential } = subscription;
  const recheck = async (change: Topics["access"]): Promise<void> => {
    if (change.userId && change.userId !== subscription.userId) return;
    const actors = lookups.get(change) ?? new Map<string, Promise<Actor | undefined>>();
    const lookup = actors.get(credential.token) ?? authenticate(db, credential);
    lookups.set(change, actors.set(credential.token, lookup));
    try {
      const actor = await lookup;
      if (actor) await subscription.check(actor);
      else subscription.revoke(true);
    } catch (error) {
      subscription.revoke(error instanceof Refusal);
    }
  };
  return { stop: bus.subscribe("access", recheck), checked: recheck({}) };
}
