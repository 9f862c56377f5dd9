import type { Task } from "../../shared/tasks.ts";
import type { Db } from "../platform/database.ts";
import type { Tables } from "../platform/tables.ts";

type Automation = Tables["automations"];

/** One effect of an operation, with what it takes to reverse it. `pages` counts a subtree as it was `at` the time. */
export type Change = { pageId: string } & (
  | { kind: "created"; version?: string; title: string; parentId: string | null }
  | { kind: "edited"; before: string; after: string }
  | { kind: "renamed"; from: string; to: string }
  | { kind: "moved"; from: Place & { position: string }; to: Place; at: number; pages: number }
  | { kind: "task"; before: Task | null; after: Task }
  | { kind: "labelled"; before: Labels; after: Labels }
  /** `pageId` is the automation's id. A new one has no `from`, and a deleted one no `into`. */
  | { kind: "automation"; driveId: string; name: string; from?: Automation; into?: Automation }
  | { kind: "trashed" }
  | { kind: "restored"; at: number; pages: number; title: string; parentId: string | null }
);

/** What people have said of a file. `removed` are the tags that they took off. */
export interface Labels {
  description: string | null;
  tags: { tag: string; source: "person" | "model" }[];
  removed: string[];
}

export interface Place {
  driveId: string;
  parentId: string | null;
}

/** How an agent's turn learns what the operations that it calls have done. */
export interface Turn {
  /** Something from these scopes is in the result. */
  read(scopeIds: Iterable<string>): void;
  /** Called in the transaction that makes the change, which it rolls back if that needs approval. */
  changed(trx: Db, change: Change): Promise<void>;
  /** The operation names something outside the actor's rights. Throws if the asker could open it to the turn. */
  closed?(scopeId: string, title: string): void;
  /** Called before a change that no rollback could take back, as to live text. Throws if it needs approval. */
  writing?(page: { scopeId: string; title: string }): Promise<void>;
  /** Whether the agent that is calling has been given this tool. */
  hasTool?(name: string): boolean;
  /** Has another agent answer within this turn. */
  consult?(agent: { id: string; title: string }, question: string): Promise<string>;
}
