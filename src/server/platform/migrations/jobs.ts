import type { Db } from "../database.ts";
import { required } from "./columns.ts";

export interface JobTables {
  /** `mark` rises each time that the job is added again. Whoever runs it holds it until `leaseUntil`. */
  jobs: { kind: string; key: string; runAt: number; mark: number; attempts: number; leaseUntil: number };
}

export async function jobs({ schema }: Db): Promise<void> {
  await schema
    .createTable("jobs")
    .addColumn("kind", "text", required)
    .addColumn("key", "text", required)
    .addColumn("runAt", "bigint", required)
    .addColumn("mark", "integer", required)
    .addColumn("attempts", "integer", required)
    .addColumn("leaseUntil", "bigint", required)
    .addPrimaryKeyConstraint("jobsKey", ["kind", "key"])
    .execute();
  await schema.createIndex("jobsByTime").on("jobs").columns(["kind", "runAt"]).execute();
}
