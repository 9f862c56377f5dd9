import { sql } from "kysely";
import type { Db } from "../database.ts";
import { primary, required } from "./columns.ts";

export interface NodeTables {
  /** The servers that are using a PostgreSQL database. One counts as alive for as long as its row exists. */
  nodes: {
    id: string;
    /** Names its data folder, which outlasts the process. */
    folder: string;
    /** A hash of the settings that nodes must share; null for a server that runs alone. */
    cluster: string | null;
    until: number;
    /** How many messages it has sent, by topic. */
    sent: string;
  };
}

export async function nodes(db: Db): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("nodes")
    .addColumn("id", "text", primary)
    .addColumn("folder", "text", required)
    .addColumn("cluster", "text")
    .addColumn("until", "bigint", required)
    .addColumn("sent", "text", required)
    .execute();
  await schema.alterTable("runs").addColumn("holder", "text").execute();
  await schema
    .alterTable("runs")
    .addColumn("stopping", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
  await db.updateTable("runs").set({ holder: "" }).where("state", "=", "running").execute();
  await schema
    .createIndex("runsByHolder")
    .on("runs")
    .column("holder")
    .where(sql.ref("holder"), "is not", null)
    .execute();
}
