import type { AuditVia } from "../../shared/audit.ts";
import type { Rights } from "./rights.ts";

export type Effect = "read" | "write" | "destructive";

/** Groups whose operations are offered to models as tools. */
export const TOOL_GROUPS = ["read", "search", "write", "destructive", "agents", "library", "blocks"] as const;

export type Group =
  | (typeof TOOL_GROUPS)[number]
  | "identity"
  | "account"
  | "admin"
  | "audit"
  | "drives"
  | "pages"
  | "history"
  | "studies"
  | "files"
  | "ask"
  | "conversations";

export const KEY_SCOPES = ["read", "write", "delete", "agent:run"] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

/** Whoever calls an operation: a member, an API key, or an agent acting for one of them. */
export interface Actor {
  /** The member whose rights these are, or were narrowed from. */
  userId: string;
  /** The name that its edits are recorded under. */
  author: { id: string; name: string; kind: "person" | "agent" };
  rights: Rights;
  /** Set when it acts through an API key. */
  keyScopes?: readonly KeyScope[];
  keyId?: string | undefined;
  /** Set when software acts for the member: the audit log then records its writes too. */
  via?: { kind: Exclude<AuditVia, "session" | "key">; agentId?: string; runId?: string };
}

const SCOPE_OF_EFFECT: Record<Effect, KeyScope> = { read: "read", write: "write", destructive: "delete" };

/** The scopes that a key needs for an operation, or undefined where no key will do. */
export function scopesNeeded(group: Group, effect: Effect): KeyScope[] | undefined {
  // A key that could make keys, invitations or reset links could give itself anything.
  if (group === "account" || group === "admin") return undefined;
  if (group === "identity") return [];
  if (group === "ask") return ["agent:run"];
  const scope = SCOPE_OF_EFFECT[effect];
  return group === "conversations" && effect !== "read" ? [scope, "agent:run"] : [scope];
}

/** Why the actor may not use operations of this group and effect at all; undefined if it may. */
export function barred({ keyScopes }: Actor, group: Group, effect: Effect): string | undefined {
  if (!keyScopes) return undefined;
  const needed = scopesNeeded(group, effect);
  if (!needed) return "An API key cannot do this. Sign in instead.";
  const missing = needed.find((scope) => !keyScopes.includes(scope));
  return missing && `This API key lacks the "${missing}" scope.`;
}
