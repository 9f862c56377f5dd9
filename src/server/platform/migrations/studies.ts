import type { Generated } from "kysely";
import { sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, primary, required, unique } from "./columns.ts";

/** A `cohort` is empty for real participants, and else names the preview or simulation that they are part of. */
export interface StudyTables {
  /** `id` is the STUDY page's. New sessions get the version that is `published`, while the study is `open`. */
  studies: {
    id: string;
    configId: string;
    published: number | null;
    open: Flag;
    metadata: string;
    /** The study's own provider keys: a sealed JSON object, by provider. */
    sealedKeys: string | null;
    /** The most tokens that agents may spend for one session. */
    tokenCap: number;
    createdAt: number;
    updatedAt: number;
  };
  /** Never changed once written. `source` is the YAML, and `compiled` its `Study`. */
  studyVersions: {
    studyId: string;
    number: number;
    hash: string;
    source: string;
    compiled: string;
    createdAt: number;
  };
  /** A participant's sign-in, good for any study and for nothing else. */
  studyAccounts: { id: string; email: string; passwordHash: string };
  studySessions: {
    id: string;
    studyId: string;
    cohort: string;
    version: number;
    /** What brings the same person back to it: a Prolific id, an account, or their browser's key. */
    identity: string;
    userId: string | null;
    prolific: string | null;
    pageId: string;
    /** The group that it was last matched into. */
    groupId: string | null;
    state: string;
    progress: string;
    /** Rises with every change. */
    revision: number;
    createdAt: number;
    updatedAt: number;
    endedAt: number | null;
    /** Set while their group takes them to have left. */
    droppedAt: number | null;
    /** What agents have spent in answering it. */
    tokens: number;
  };
  /** `timestamp` is the emitter's clock, and `createdAt` the server's. */
  studyEvents: {
    id: Generated<number>;
    studyId: string;
    sessionId: string;
    type: string;
    pageId: string;
    componentType: string;
    componentId: string;
    data: string;
    /** Set on what also belongs among the survey responses. */
    response: Flag;
    timestamp: number;
    createdAt: number;
  };
  /** A participant's open sockets. The server that holds one keeps its `until` in the future. */
  studyPresence: { id: string; sessionId: string; until: number };
  /** `queue` names a pool in one version and cohort of a study. */
  studyQueue: { sessionId: string; studyId: string; queue: string; poolId: string; joinedAt: number };
  /** `position` counts from 1, in the order of joining. */
  studyGroups: {
    groupId: string;
    sessionId: string;
    studyId: string;
    poolId: string;
    position: number;
    treatment: string | null;
    matchedAt: number;
  };
  /** `id` is its conversation's. */
  studyRooms: { id: string; studyId: string; cohort: string; groupId: string };
  /** Finds a room's messages among its conversation's events. `turn` is `seq`, or for an answer its cue's. */
  studyMessages: {
    id: Generated<number>;
    studyId: string;
    roomId: string;
    seq: number;
    senderId: string;
    turn: number;
  };
  /** `id` is its live document's. `mode` is the last that it was opened in, and `fields` all that it has had. */
  studyWorkspaces: {
    id: string;
    studyId: string;
    cohort: string;
    groupId: string;
    mode: "freeform" | "structured";
    fields: string;
    createdAt: number;
  };
  /** How often each condition has been assigned. `draw` is `pool:ID`, `session:KEY` or `group:KEY`. */
  studyCounts: { studyId: string; cohort: string; draw: string; condition: string; count: number };
}

export async function studies(db: Db): Promise<void> {
  const { schema } = db;
  const serial = isPostgres(db) ? sql`bigint generated always as identity` : "integer";
  await schema
    .createTable("studies")
    .addColumn("id", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("configId", "text", unique)
    .addColumn("published", "integer")
    .addColumn("open", "integer", required)
    .addColumn("metadata", "text", required)
    .addColumn("sealedKeys", "text")
    .addColumn("tokenCap", "bigint", required)
    .addColumn("createdAt", "bigint", required)
    .addColumn("updatedAt", "bigint", required)
    .execute();
  await schema
    .createTable("studyVersions")
    .addColumn("studyId", "text", ownedBy("studies"))
    .addColumn("number", "integer", required)
    .addColumn("hash", "text", required)
    .addColumn("source", "text", required)
    .addColumn("compiled", "text", required)
    .addColumn("createdAt", "bigint", required)
    .addPrimaryKeyConstraint("studyVersionsKey", ["studyId", "number"])
    .execute();
  await schema
    .createTable("studyAccounts")
    .addColumn("id", "text", primary)
    .addColumn("email", "text", unique)
    .addColumn("passwordHash", "text", required)
    .execute();
  await schema
    .createTable("studySessions")
    .addColumn("id", "text", primary)
    .addColumn("studyId", "text", ownedBy("studies"))
    .addColumn("cohort", "text", required)
    .addColumn("version", "integer", required)
    .addColumn("identity", "text", required)
    .addColumn("userId", "text")
    .addColumn("prolific", "text")
    .addColumn("pageId", "text", required)
    .addColumn("groupId", "text")
    .addColumn("state", "text", required)
    .addColumn("progress", "text", required)
    .addColumn("revision", "integer", required)
    .addColumn("createdAt", "bigint", required)
    .addColumn("updatedAt", "bigint", required)
    .addColumn("endedAt", "bigint")
    .addColumn("droppedAt", "bigint")
    .addColumn("tokens", "bigint", required)
    .execute();
  await schema
    .createTable("studyEvents")
    .addColumn("id", serial, primary)
    .addColumn("studyId", "text", required)
    .addColumn("sessionId", "text", ownedBy("studySessions"))
    .addColumn("type", "text", required)
    .addColumn("pageId", "text", required)
    .addColumn("componentType", "text", required)
    .addColumn("componentId", "text", required)
    .addColumn("data", "text", required)
    .addColumn("response", "integer", required)
    .addColumn("timestamp", "bigint", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createTable("studyPresence")
    .addColumn("id", "text", primary)
    .addColumn("sessionId", "text", ownedBy("studySessions"))
    .addColumn("until", "bigint", required)
    .execute();
  await schema
    .createTable("studyQueue")
    .addColumn("sessionId", "text", (column) => ownedBy("studySessions")(column).primaryKey())
    .addColumn("studyId", "text", required)
    .addColumn("queue", "text", required)
    .addColumn("poolId", "text", required)
    .addColumn("joinedAt", "bigint", required)
    .execute();
  await schema
    .createTable("studyGroups")
    .addColumn("groupId", "text", required)
    .addColumn("sessionId", "text", ownedBy("studySessions"))
    .addColumn("studyId", "text", required)
    .addColumn("poolId", "text", required)
    .addColumn("position", "integer", required)
    .addColumn("treatment", "text")
    .addColumn("matchedAt", "bigint", required)
    .addPrimaryKeyConstraint("studyGroupsKey", ["groupId", "sessionId"])
    .execute();
  await schema
    .createTable("studyCounts")
    .addColumn("studyId", "text", ownedBy("studies"))
    .addColumn("cohort", "text", required)
    .addColumn("draw", "text", required)
    .addColumn("condition", "text", required)
    .addColumn("count", "integer", required)
    .addPrimaryKeyConstraint("studyCountsKey", ["studyId", "cohort", "draw", "condition"])
    .execute();
  await schema
    .createTable("studyRooms")
    .addColumn("id", "text", (column) => ownedBy("conversations")(column).primaryKey())
    .addColumn("studyId", "text", required)
    .addColumn("cohort", "text", required)
    .addColumn("groupId", "text", required)
    .execute();
  await schema
    .createTable("studyMessages")
    .addColumn("id", serial, primary)
    .addColumn("studyId", "text", required)
    .addColumn("roomId", "text", ownedBy("studyRooms"))
    .addColumn("seq", "integer", required)
    .addColumn("senderId", "text", required)
    .addColumn("turn", "integer", required)
    .execute();
  await schema
    .createTable("studyWorkspaces")
    .addColumn("id", "text", primary)
    .addColumn("studyId", "text", required)
    .addColumn("cohort", "text", required)
    .addColumn("groupId", "text", required)
    .addColumn("mode", "text", required)
    .addColumn("fields", "text", required)
    .addColumn("createdAt", "bigint", required)
    .execute();
  await schema
    .createIndex("studyEvents_agentErrors")
    .on("studyEvents")
    .columns(["studyId", "id", "sessionId"])
    .where(sql.ref("type"), "=", "agent_error")
    .where(sql.ref("componentType"), "=", "")
    .execute();
  for (const [table, ...columns] of [
    ["studyRooms", "studyId", "groupId"],
    ["studyMessages", "studyId", "id"],
    ["studyMessages", "roomId", "turn"],
    ["studyWorkspaces", "studyId", "groupId"],
    ["studySessions", "studyId", "identity"],
    // With all that the monitor counts and filters by, so that it reads no state.
    ["studySessions", "studyId", "createdAt", "id", "cohort", "pageId", "endedAt", "tokens", "identity"],
    ["studyEvents", "studyId", "id"],
    ["studyEvents", "sessionId"],
    ["studyPresence", "sessionId"],
    ["studyQueue", "studyId", "queue", "joinedAt"],
    ["studyGroups", "sessionId"],
    ["studyGroups", "studyId", "matchedAt", "groupId", "sessionId"],
  ] as const) {
    await schema
      .createIndex([table, ...columns.slice(0, 3)].join("_"))
      .on(table)
      .columns(columns)
      .execute();
  }
}
