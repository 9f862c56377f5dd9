import { type Db, inBatches } from "../../../platform/database.ts";
import { newId } from "../../../platform/ids.ts";
import { addJobs } from "../../../platform/jobs.ts";
import type { Services } from "../../services.ts";
import { changeStudy } from "./change.ts";
import { settle } from "./clock.ts";
import { CLOCK_JOB } from "./deadlines.ts";
import type { Session } from "./session.ts";

/** How often `renew` must be called. */
export const RENEW_MS = 5000;
const LEASE_MS = 3 * RENEW_MS;

/** Records which participants are connected to this server. Its records lapse if it dies. */
export class Presence {
  readonly #services: Services;
  readonly #ids = new Map<string, () => void>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Gives the function that records their leaving. If their record is `lost` in an outage, they must arrive again. */
  async arrive({ id: sessionId, row }: Session, lost: () => void): Promise<() => Promise<void>> {
    const id = newId();
    await changeStudy(this.#services, row.studyId, async (change) => {
      const session = await change.session(sessionId);
      await change.db
        .insertInto("studyPresence")
        .values({ id, sessionId, until: Date.now() + LEASE_MS })
        .execute();
      change.touch(session);
      await settle(change, session, true);
    });
    this.#ids.set(id, lost);
    return async () => {
      this.#ids.delete(id);
      await this.#remove((trx) =>
        trx.deleteFrom("studyPresence").where("id", "=", id).returning("sessionId").execute(),
      );
    };
  }

  async inTrashedStudies(): Promise<string[]> {
    const rows = await this.#services.db
      .selectFrom("studyPresence")
      .innerJoin("studySessions", "studySessions.id", "studyPresence.sessionId")
      .innerJoin("pages", "pages.id", "studySessions.studyId")
      .select("sessionId")
      .where("trashedAt", "is not", null)
      .execute();
    return rows.map(({ sessionId }) => sessionId);
  }

  /** For a server that runs alone: all who were connected before it started have been cut off. */
  forgetEarlier(): Promise<void> {
    return this.renew(Date.now() + LEASE_MS - 1);
  }

  /** Extends this server's records, and ends those that have lapsed by `now`. */
  async renew(now = Date.now()): Promise<void> {
    const { db } = this.#services;
    for (const ids of inBatches([...this.#ids.keys()])) {
      const renewed = await db
        .updateTable("studyPresence")
        .set({ until: Date.now() + LEASE_MS })
        .where("id", "in", ids)
        .returning("id")
        .execute();
      const kept = new Set(renewed.map(({ id }) => id));
      for (const id of ids) if (!kept.has(id)) this.#ids.get(id)?.();
    }
    await this.#remove((trx) =>
      trx.deleteFrom("studyPresence").where("until", "<=", now).returning("sessionId").execute(),
    );
  }

  async #remove(remove: (trx: Db) => Promise<{ sessionId: string }[]>): Promise<void> {
    const { db, jobs } = this.#services;
    await db.transaction().execute(async (trx) => {
      const gone = await remove(trx);
      await addJobs(
        trx,
        CLOCK_JOB,
        gone.map(({ sessionId }) => sessionId),
      );
    });
    jobs.wake(CLOCK_JOB);
  }
}
