import { z } from "zod";

/** A type and subtype, and any parameters. */
export const MEDIA_TYPE = /^\s*[\w.+-]+\/[\w.+-]+\s*(;.*)?$/;

export const Media = z.object({
  pageId: z.string().describe("The FILE page."),
  name: z.string(),
  path: z.string().describe("The page's path in its drive."),
  url: z
    .string()
    .nullable()
    .describe("Where anyone can load it, without signing in. Null while it is private."),
  contentType: z.string(),
  size: z.number().int(),
  metadata: z.record(z.string(), z.unknown()),
  outdated: z.boolean().describe("The file has a newer version than the one that its address gives."),
  updatedAt: z.iso.datetime(),
});
export type Media = z.infer<typeof Media>;
