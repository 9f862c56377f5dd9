import type { ProviderId } from "../../shared/models.ts";
import type { PageType, Role, Version } from "../../shared/pages.ts";
import type { TaskStatus } from "../../shared/tasks.ts";
import type { AuditTables } from "./migrations/audit.ts";
import type { ConversationTables } from "./migrations/conversations.ts";
import type { EmbeddingTables } from "./migrations/embeddings.ts";
import type { HygieneTables } from "./migrations/hygiene.ts";
import type { IdentityTables } from "./migrations/identities.ts";
import type { JobTables } from "./migrations/jobs.ts";
import type { LibraryTables } from "./migrations/library.ts";
import type { MediaTables } from "./migrations/media.ts";
import type { NodeTables } from "./migrations/nodes.ts";
import type { PanelTables } from "./migrations/panel.ts";
import type { StorageTables } from "./migrations/storage.ts";
import type { StudyTables } from "./migrations/studies.ts";
import type { UsageTables } from "./migrations/usage.ts";

/** SQLite has no boolean. Times are milliseconds since 1970, and JSON is text. */
export type Flag = 0 | 1;

export interface Tables
  extends StudyTables,
    MediaTables,
    IdentityTables,
    AuditTables,
    StorageTables,
    ConversationTables,
    HygieneTables,
    PanelTables,
    JobTables,
    NodeTables,
    UsageTables,
    LibraryTables,
    EmbeddingTables {
  migrations: { name: string };
  rateLimits: { key: string; count: number; resetAt: number };

  /** `selfClaimed`: they typed their own address when they joined, and nobody vouched for it. */
  users: {
    id: string;
    email: string;
    name: string;
    passwordHash: string;
    selfClaimed: Flag;
    createdAt: number;
  };
  workspaces: { id: string; name: string; createdAt: number };
  members: { workspaceId: string; userId: string; role: "admin" | "member"; createdAt: number };
  sessions: { tokenHash: string; userId: string; expiresAt: number };
  apiKeys: { id: string; tokenHash: string; userId: string; name: string; scopes: string; createdAt: number };
  /** One-time links. `email` is the only address that may use one, when set. */
  links: {
    id: string;
    tokenHash: string;
    kind: "setup" | "invite" | "reset";
    workspaceId: string | null;
    email: string | null;
    role: "admin" | "member";
    expiresAt: number;
  };

  /** A key is stored with the address that it was given for, and is sent to no other. */
  modelProviders: { id: ProviderId; baseUrl: string; sealedKey: string | null };
  /** `ownerId` is a user's id, or "server". */
  modelDefaults: { ownerId: string; aiProvider: ProviderId; aiModel: string | null };

  drives: {
    id: string;
    workspaceId: string;
    name: string;
    /** Set for a member's Your Pages. */
    ownerId: string | null;
    everyoneRole: "viewer" | "editor" | null;
    aiProvider: string | null;
    aiModel: string | null;
    intelligence: Flag;
    agentEnabled: Flag;
    createdAt: number;
  };
  /** A scope is a drive or a restricted page. */
  grants: { scopeId: string; userId: string; driveId: string; role: Role };
  pages: {
    id: string;
    driveId: string;
    parentId: string | null;
    /** The nearest restricted page at or above this one, else the drive. */
    scopeId: string;
    type: PageType;
    title: string;
    /** The title as it is sorted. */
    nameKey: string;
    /** A fractional index among its siblings. */
    position: string;
    createdBy: string;
    createdAt: number;
    updatedAt: number;
    trashedAt: number | null;
    /** The page whose trashing took this one along; itself for the one that was chosen. */
    trashRootId: string | null;
  };

  /** Every stored blob. One that no page holds is removed once `keepUntil` has passed. */
  blobs: { key: string; pageId: string | null; keepUntil: number };
  /** The highest `number` of a FILE page is its current content. */
  fileVersions: {
    pageId: string;
    number: number;
    blobKey: string;
    size: number;
    sha256: string;
    mediaType: string;
    /** When its sender says that it was last changed. */
    modifiedAt: number | null;
    createdBy: string;
    createdAt: number;
  };
  /** An unfinished import, whose id is the scope of its pages. It was abandoned if `keepUntil` has passed. */
  imports: { id: string; driveId: string; userId: string; done: number; total: number; keepUntil: number };

  tasks: {
    id: string;
    pageId: string;
    title: string;
    status: TaskStatus;
    assigneeId: string | null;
    dueDate: string | null;
    position: string;
  };

  /** A person's id is their user's; an agent has one for each run. */
  authors: { id: string; kind: "person" | "agent"; name: string; askedBy: string | null };
  documentLog: { documentId: string; seq: number; at: number; kind: Version["kind"]; edits: Uint8Array };
  /** Compacted log entries up to `lastSeq`, and the state after them. */
  documentSegments: { documentId: string; lastSeq: number; entries: Uint8Array; snapshot: Uint8Array };
  /** Texts that a writer meant but that never stood alone, because they merged with other edits. */
  documentViews: { documentId: string; hash: string; text: Uint8Array };
  documentWrites: { documentId: string; key: string; result: string };
  /** Pages and documents whose derived data is out of date. `mark` rises with every change. */
  stale: { id: string; mark: number; at: number };
}
