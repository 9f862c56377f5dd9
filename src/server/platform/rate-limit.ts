import type { Db } from "./database.ts";
import { Refusal } from "./errors.ts";
import { hashToken } from "./secrets.ts";

export interface Allowance {
  key: string;
  attempts: number;
  minutes: number;
}

/** Counts an attempt against each allowance, and refuses it if one is used up. */
export async function countAttempt(db: Db, allowances: Allowance[]): Promise<void> {
  const now = Date.now();
  await db.deleteFrom("rateLimits").where("resetAt", "<=", now).execute();
  for (const { key, attempts, minutes } of allowances) {
    const { count, resetAt } = await db
      .insertInto("rateLimits")
      .values({ key: hashToken(key), count: 1, resetAt: now + minutes * 60_000 })
      .onConflict((conflict) =>
        conflict.column("key").doUpdateSet((eb) => ({ count: eb("rateLimits.count", "+", 1) })),
      )
      .returningAll()
      .executeTakeFirstOrThrow();
    if (count <= attempts) continue;
    const retryAfter = Math.ceil((resetAt - now) / 1000);
    throw new Refusal("rate_limited", `Too many attempts. Try again in ${Math.ceil(retryAfter / 60)} min.`, {
      retryAfter,
    });
  }
}

/**
 * Runs `attempt` unless an allowance is used up. Only failures use them up, but each attempt is counted
 * before it starts, so that parallel guesses cannot slip through.
 */
export async function limitFailures<T>(
  db: Db,
  allowances: Allowance[],
  attempt: () => Promise<T>,
): Promise<T> {
  await countAttempt(db, allowances);
  const result = await attempt();
  const keys = allowances.map(({ key }) => hashToken(key));
  await db
    .updateTable("rateLimits")
    .set((eb) => ({ count: eb("count", "-", 1) }))
    .where("key", "in", keys)
    .execute();
  return result;
}
