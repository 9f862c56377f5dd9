import type { EventName, Turn } from "../../../shared/conversations.ts";
import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, primary, required } from "./columns.ts";

export interface ConversationTables {
  /** Open to a page's readers, or to its owner alone. */
  conversations: {
    id: string;
    pageId: string | null;
    ownerId: string | null;
    /** Its last event. */
    seq: number;
    thread: number;
  };
  conversationEvents: {
    conversationId: string;
    seq: number;
    runId: string | null;
    name: EventName;
    data: string;
    /** Of a message in a conversation with an owner: its text as their search compares it. */
    words: string | null;
  };
  /** Scopes that a thread's agent may write to, though their readers cannot open all that it read. */
  approvedDestinations: { conversationId: string; thread: number; scopeId: string };
  /** A page that a thread's model was shown while it was in this scope, and the first and last turns that were. */
  usedPages: {
    conversationId: string;
    thread: number;
    pageId: string;
    scopeId: string;
    firstSeq: number;
    lastSeq: number;
  };
  runs: {
    id: string;
    conversationId: string;
    thread: number;
    /** The event of its question. */
    seq: number;
    askerId: string;
    messageId: string;
    state: Turn["state"];
    request: string;
    exposure: string;
    progress: string;
    answer: string | null;
    /** Of its thread, up to and including this turn. */
    summary: string | null;
    /** How later turns' models are told of it: a retried one that changed nothing is left out. */
    fate: "retried" | "undone" | null;
    /** The node that is running it, or undoing it. */
    holder: string | null;
    /** Its holder is asked to stop it. */
    stopping: Flag;
    createdAt: number;
  };
  /** The model's transcript. `callId` is empty, or names the call that consulted another agent. */
  runEntries: { runId: string; position: number; callId: string; entry: string };
  runChanges: { runId: string; index: number; title: string; change: string; undone: Flag };
  agentConfigs: { pageId: string; config: string };
}

export async function conversations({ schema }: Db): Promise<void> {
  await schema
    .createTable("conversations")
    .addColumn("id", "text", primary)
    .addColumn("pageId", "text", (column) => column.unique().references("pages.id").onDelete("cascade"))
    .addColumn("ownerId", "text", (column) => column.references("users.id").onDelete("cascade"))
    .addColumn("seq", "integer", required)
    .addColumn("thread", "integer", required)
    .execute();
  await schema
    .createTable("conversationEvents")
    .addColumn("conversationId", "text", ownedBy("conversations"))
    .addColumn("seq", "integer", required)
    .addColumn("runId", "text")
    .addColumn("name", "text", required)
    .addColumn("words", "text")
    .addColumn("data", "text", required)
    .addPrimaryKeyConstraint("conversationEventsKey", ["conversationId", "seq"])
    .execute();
  await schema.createIndex("eventsByRun").on("conversationEvents").columns(["runId", "seq"]).execute();
  await schema
    .createTable("approvedDestinations")
    .addColumn("conversationId", "text", ownedBy("conversations"))
    .addColumn("thread", "integer", required)
    .addColumn("scopeId", "text", required)
    .addPrimaryKeyConstraint("approvedDestinationsKey", ["conversationId", "thread", "scopeId"])
    .execute();
  await schema
    .createTable("usedPages")
    .addColumn("conversationId", "text", ownedBy("conversations"))
    .addColumn("thread", "integer", required)
    .addColumn("pageId", "text", required)
    .addColumn("scopeId", "text", required)
    .addColumn("firstSeq", "integer", required)
    .addColumn("lastSeq", "integer", required)
    .addPrimaryKeyConstraint("usedPagesKey", ["conversationId", "thread", "pageId", "scopeId"])
    .execute();
  await schema
    .createIndex("usedPagesByTurn")
    .on("usedPages")
    .columns(["conversationId", "thread", "lastSeq"])
    .execute();
  await schema
    .createTable("runs")
    .addColumn("id", "text", primary)
    .addColumn("conversationId", "text", ownedBy("conversations"))
    .addColumn("thread", "integer", required)
    .addColumn("seq", "integer", required)
    .addColumn("askerId", "text", required)
    .addColumn("messageId", "text", required)
    .addColumn("state", "text", required)
    .addColumn("fate", "text")
    .addColumn("createdAt", "bigint", required)
    .addColumn("exposure", "text", required)
    .addColumn("progress", "text", required)
    .addColumn("summary", "text")
    .addColumn("request", "text", required)
    .addColumn("answer", "text")
    .addUniqueConstraint("runsByMessage", ["conversationId", "askerId", "messageId"])
    .execute();
  await schema.createIndex("runsByThread").on("runs").columns(["conversationId", "thread", "seq"]).execute();
  await schema.createIndex("runsByState").on("runs").columns(["state", "conversationId", "seq"]).execute();
  await schema
    .createTable("runEntries")
    .addColumn("runId", "text", ownedBy("runs"))
    .addColumn("position", "integer", required)
    .addColumn("callId", "text", required)
    .addColumn("entry", "text", required)
    .addPrimaryKeyConstraint("runEntriesKey", ["runId", "callId", "position"])
    .execute();
  await schema
    .createTable("runChanges")
    .addColumn("runId", "text", ownedBy("runs"))
    .addColumn("index", "integer", required)
    .addColumn("title", "text", required)
    .addColumn("change", "text", required)
    .addColumn("undone", "integer", required)
    .addPrimaryKeyConstraint("runChangesKey", ["runId", "index"])
    .execute();
  await schema
    .createTable("agentConfigs")
    .addColumn("pageId", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("config", "text", required)
    .execute();
}
