import { setTimeout as sleep } from "node:timers/promises";
import { type Db, exclusively } from "../database.ts";
import type { Tables } from "../tables.ts";

export const BEAT_MS = 1000;
export const LEASE_MS = 10_000;

export type NodeRow = Tables["nodes"];
type Identity = Pick<NodeRow, "id" | "folder" | "cluster">;

function refusal(own: Identity, other: NodeRow): Error {
  if (own.cluster && other.cluster)
    return new Error(
      "Another node on this database has a different COTERIE_SECRET or COTERIE_S3_BUCKET. Give every node the same.",
    );
  return new Error(
    "Another Coterie server is using this database. To run several, set REDIS_URL on every one of them.",
  );
}

/** A server's lease on a PostgreSQL database. What it holds, such as a run, is free once the lease has lapsed. */
export class Membership {
  readonly #db: Db;
  readonly #own: Identity;
  #renewedAt = 0;
  #unbrokenSince = 0;

  constructor(db: Db, own: Identity) {
    this.#db = db;
    this.#own = own;
  }

  /** Refuses to run beside a server that would not hear of this one's changes. One that has died is waited out. */
  async join(): Promise<void> {
    const own = this.#own;
    for (let earlier: NodeRow | undefined; ; await sleep(BEAT_MS / 4)) {
      const rival = await exclusively(this.#db, "nodes", async (trx) => {
        // This process holds its folder's lock, so whichever had the folder before has ended.
        await trx.deleteFrom("nodes").where("folder", "=", own.folder).execute();
        const others = await trx.selectFrom("nodes").selectAll().orderBy("id").execute();
        const rivals = others.filter(({ cluster }) => cluster === null || cluster !== own.cluster);
        const alive = rivals.find(({ until }) => until > Date.now());
        if (alive) return alive;
        for (const { id } of rivals) await trx.deleteFrom("nodes").where("id", "=", id).execute();
        await this.#write(trx, "{}");
        return undefined;
      });
      if (!rival) return;
      if (rival.id === earlier?.id && rival.until > earlier.until) throw refusal(own, rival);
      earlier = rival;
    }
  }

  async #write(db: Db, sent: string): Promise<void> {
    const lease = { until: Date.now() + LEASE_MS, sent };
    await db
      .insertInto("nodes")
      .values({ ...this.#own, ...lease })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(lease))
      .execute();
  }

  /** Renews the lease, ends those that have lapsed, and gives the other nodes. */
  async renew(sent: string): Promise<NodeRow[]> {
    await this.#write(this.#db, sent);
    const now = Date.now();
    if (now - this.#renewedAt > LEASE_MS / 2) this.#unbrokenSince = now;
    this.#renewedAt = now;
    const others = await this.#db.selectFrom("nodes").selectAll().where("id", "!=", this.#own.id).execute();
    // After an outage of the database every lease has lapsed, and the others need a moment to renew theirs.
    if (now - this.#unbrokenSince < 3 * BEAT_MS || others.every(({ until }) => until > now)) return others;
    await this.#db.deleteFrom("nodes").where("until", "<=", now).execute();
    return others.filter(({ until }) => until > now);
  }

  async leave(): Promise<void> {
    await this.#db.deleteFrom("nodes").where("id", "=", this.#own.id).execute();
  }
}
