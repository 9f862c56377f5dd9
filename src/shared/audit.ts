import { z } from "zod";

/** An action is `topic.verb`. Names are stored, so one that has been released is never changed. */
export const AUDIT_TOPICS = {
  member: ["joined", "role_changed", "removed", "invited", "uninvited", "reset_issued", "panel_limited"],
  sign_in: ["succeeded", "failed", "ended", "password_set", "linked"],
  key: ["created", "revoked"],
  sharing: [
    "drive_created",
    "drive_deleted",
    "everyone_set",
    "granted",
    "revoked",
    "inherited",
    "restricted",
    "unrestricted",
    "moved",
    "disclosed",
  ],
  publishing: [
    "media_opened",
    "media_closed",
    "study_published",
    "study_opened",
    "study_closed",
    "study_moved",
  ],
  settings: [
    "provider_connected",
    "provider_disconnected",
    "model_set",
    "cap_set",
    "drive_ai_set",
    "study_keys_set",
    "source_attached",
    "source_keys_set",
    "source_detached",
  ],
  agent: ["created", "edited", "renamed", "moved", "task", "labelled", "trashed", "restored", "automation"],
} as const;

export type AuditTopic = keyof typeof AUDIT_TOPICS;
export type AuditAction = { [T in AuditTopic]: `${T}.${(typeof AUDIT_TOPICS)[T][number]}` }[AuditTopic];

export const AuditTopic = z.enum(Object.keys(AUDIT_TOPICS) as AuditTopic[]);
export const AuditAction = z.enum(
  Object.entries(AUDIT_TOPICS).flatMap(([topic, verbs]) =>
    verbs.map((verb) => `${topic}.${verb}` as AuditAction),
  ),
);

/** What a change came through. `host` is a command on the server's machine. */
export const AuditVia = z.enum(["session", "key", "mcp", "agent", "panel", "automation", "study", "host"]);
export type AuditVia = z.infer<typeof AuditVia>;

const Person = z.object({ id: z.string(), name: z.string(), email: z.string() });
export type AuditPerson = z.infer<typeof Person>;

const Named = z.object({
  id: z.string(),
  kind: z.enum(["drive", "page", "automation"]),
  name: z.string().nullable().describe("Its present name; null if it is closed to the reader, or deleted."),
  deleted: z.boolean(),
});
export type AuditNamed = z.infer<typeof Named>;

/** A closed list of facts, so that no secret, title or page text can be stored by accident. */
export const AuditDetails = z
  .object({
    role: z.string().nullable(),
    email: z.string().nullable(),
    method: z.enum(["password", "provider", "link", "domain"]),
    address: z.string().describe("The network address that a sign-in came from."),
    reason: z.string(),
    keyId: z.string(),
    keyName: z.string(),
    scopes: z.array(z.string()),
    provider: z.string().nullable(),
    model: z.string().nullable(),
    use: z.string(),
    host: z.string(),
    capOf: z.enum(["workspace", "member", "agent", "library"]),
    tokens: z.number().nullable().describe("A daily cap; null for none, and absent when it was removed."),
    intelligence: z.boolean(),
    agentEnabled: z.boolean(),
    version: z.union([z.string(), z.number()]),
    verb: z.string(),
    label: z
      .string()
      .describe("A source's location, or a study's agent. Left out unless the reader can open it."),
  })
  .partial();
export type AuditDetails = z.infer<typeof AuditDetails>;

export const AuditEntry = z.object({
  id: z.number().int().describe("Counts from 1, without gaps, in the order in which changes were committed."),
  at: z.iso.datetime(),
  action: AuditAction,
  summary: z.string(),
  user: Person.nullable().describe("Who did it, or asked for it."),
  via: AuditVia,
  keyId: z.string().nullable(),
  agent: Named.nullable().describe("The agent's page, or the automation."),
  runId: z.string().nullable(),
  member: Person.nullable().describe("Whom it was done to."),
  drive: Named.nullable(),
  page: Named.nullable(),
  from: Named.nullable().describe("The drive or restricted page that decided a moved page's access before."),
  to: Named.nullable().describe("The one that decides it after."),
  grants: z.array(Person.extend({ role: z.string().optional() })).nullable(),
  details: AuditDetails,
});
export type AuditEntry = z.infer<typeof AuditEntry>;
