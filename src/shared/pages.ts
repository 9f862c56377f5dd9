import { z } from "zod";

export const Role = z.enum(["viewer", "editor", "admin"]);
export type Role = z.infer<typeof Role>;

export const PageType = z.enum(["FOLDER", "DOCUMENT", "AI_CHAT", "TASK_LIST", "FILE", "STUDY"]);
export type PageType = z.infer<typeof PageType>;

/** What the caller may do, so that no client derives permissions. */
export const Abilities = z.object({ edit: z.boolean(), manage: z.boolean() });
export type Abilities = z.infer<typeof Abilities>;

export const PageSummary = z.object({
  id: z.string(),
  driveId: z.string(),
  parentId: z
    .string()
    .nullable()
    .describe("Null at the top of a drive, or when the caller cannot open the parent."),
  title: z.string(),
  type: PageType,
  restricted: z.boolean(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  trashedAt: z.iso.datetime().nullable(),
  can: Abilities,
});
export type PageSummary = z.infer<typeof PageSummary>;

export const TreeItem = PageSummary.extend({ hasChildren: z.boolean() });
export type TreeItem = z.infer<typeof TreeItem>;

export const Page = PageSummary.extend({
  path: z.string(),
  ancestors: z
    .array(z.object({ id: z.string(), title: z.string(), type: PageType }))
    .describe("From the top down."),
  content: z.string().optional().describe("A document's Markdown, or a study's YAML."),
  version: z.string().optional().describe("Names the text read. Send it as baseVersion with a write."),
  file: z.object({ size: z.number().int(), mediaType: z.string() }).optional().describe("A FILE's bytes."),
});
export type Page = z.infer<typeof Page>;

export const Drive = z.object({
  id: z.string(),
  workspaceId: z.string(),
  name: z.string(),
  personal: z.boolean().describe("The caller's own Your Pages."),
  everyoneRole: Role.exclude(["admin"])
    .nullable()
    .describe("The role of every workspace member, if shared with all."),
  aiProvider: z.string().nullable(),
  aiModel: z.string().nullable(),
  intelligence: z.boolean(),
  agentEnabled: z.boolean(),
  role: Role.nullable().describe("Null when the caller can open only restricted pages in it."),
  can: Abilities,
});
export type Drive = z.infer<typeof Drive>;

export const Grant = z.object({ userId: z.string(), name: z.string(), email: z.string(), role: Role });
export type Grant = z.infer<typeof Grant>;

export const Author = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(["person", "agent"]),
  askedBy: z.string().nullable().describe("For an agent, the name of the person whose turn it was."),
});
export type Author = z.infer<typeof Author>;

export const Version = z.object({
  number: z.number().int().describe("The last edit that it includes."),
  previous: z.number().int().describe("The last edit before it; 0 for the first version."),
  at: z.iso.datetime(),
  kind: z.enum(["create", "typing", "write", "restore", "undo"]),
  authors: z.array(Author),
});
export type Version = z.infer<typeof Version>;

export const Authorship = z.object({
  version: z.string(),
  authors: z.array(Author),
  spans: z
    .array(z.object({ from: z.number(), to: z.number(), authorId: z.string() }))
    .describe("UTF-16 offsets in the text of this version; `to` is exclusive."),
  clocks: z
    .array(z.object({ client: z.number(), from: z.number(), to: z.number(), authorId: z.string() }))
    .describe("The same record by Yjs client and clock, which stays true while the text moves."),
});
export type Authorship = z.infer<typeof Authorship>;
