import { sql } from "kysely";
import type { AuditAction, AuditTopic, AuditVia } from "../../../shared/audit.ts";
import { type Db, isPostgres } from "../database.ts";
import { primary, required } from "./columns.ts";

export interface AuditTables {
  /** Holds ids and no titles. It has no foreign keys, since an entry outlives what it names. */
  audit: {
    id: number;
    at: number;
    topic: AuditTopic;
    action: AuditAction;
    via: AuditVia;
    userId: string | null;
    keyId: string | null;
    agentId: string | null;
    runId: string | null;
    memberId: string | null;
    driveId: string | null;
    pageId: string | null;
    details: string;
  };
}

const REFUSAL = sql.lit("The audit log cannot be changed.");

export async function audit(db: Db): Promise<void> {
  let table = db.schema
    .createTable("audit")
    .addColumn("id", "bigint", primary)
    .addColumn("at", "bigint", required);
  for (const name of ["topic", "action", "via", "details"]) table = table.addColumn(name, "text", required);
  for (const name of ["userId", "keyId", "agentId", "runId", "memberId", "driveId", "pageId"])
    table = table.addColumn(name, "text");
  await table.execute();
  for (const name of ["at", "topic", "action", "userId", "runId", "memberId", "driveId", "pageId"])
    await db.schema.createIndex(`audit_${name}`).on("audit").columns([name, "id"]).execute();

  if (isPostgres(db)) {
    await sql`create or replace function refuse_audit_change() returns trigger language plpgsql
      as $$ begin raise exception ${REFUSAL}; end $$`.execute(db);
    await sql`create trigger audit_is_final before update or delete on audit
      for each row execute function refuse_audit_change()`.execute(db);
    return;
  }
  for (const change of ["update", "delete"])
    await sql`create trigger ${sql.id(`audit_no_${change}`)} before ${sql.raw(change)} on audit
      begin select raise(abort, ${REFUSAL}); end`.execute(db);
}
