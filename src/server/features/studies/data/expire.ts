import { LIMITS } from "../../../../shared/limits.ts";
import type { Db } from "../../../platform/database.ts";
import { addJobs, type JobKind } from "../../../platform/jobs.ts";
import type { Services } from "../../services.ts";
import { eraseCohort } from "./erase.ts";

export const EXPIRY_JOB = "study-test-expiry";

const KEPT_MS = LIMITS.study.testRunDays * 24 * 60 * 60 * 1000;

/** Has a preview or a simulation deleted once it has been kept for long enough. */
export const expireLater = (db: Db, studyId: string, cohort: string): Promise<void> =>
  addJobs(db, EXPIRY_JOB, [`${studyId} ${cohort}`], Date.now() + KEPT_MS);

export const testRunExpiry = (services: Services): JobKind => ({
  name: EXPIRY_JOB,
  concurrency: 1,
  batch: 1,
  attempts: 10,
  async run(keys) {
    for (const [studyId, cohort] of keys.map((key) => key.split(" ")))
      if (studyId && cohort) await eraseCohort(services, studyId, cohort);
  },
});
