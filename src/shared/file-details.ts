import { z } from "zod";
import { FileFacts, LibraryItem } from "./library.ts";

/** What a file says of itself. */
export const FileMetadata = z
  .object({
    title: z.string(),
    author: z.string(),
    subject: z.string(),
    keywords: z.string(),
    camera: z.string(),
    lens: z.string(),
    exposure: z.string().describe('Such as "1/250 s, f/2.8, ISO 100, 35 mm".'),
    latitude: z.number(),
    longitude: z.number(),
    pages: z.number().int(),
    slides: z.number().int(),
    sheets: z.number().int(),
    truncated: z.boolean().describe("Only the start of its text was indexed."),
  })
  .partial();
export type FileMetadata = z.infer<typeof FileMetadata>;

export const FileDetails = LibraryItem.extend({ file: FileFacts, metadata: FileMetadata });
export type FileDetails = z.infer<typeof FileDetails>;

/** Of a drive's files and documents. */
export const EmbeddingProgress = z.object({
  model: z.string().nullable().describe("Null if the chosen one cannot be used."),
  waiting: z.number().int(),
  done: z.number().int(),
  failed: z.number().int().describe("Those that the model turned down."),
  error: z.string().nullable().describe("Why some are waiting, or have failed."),
});
export type EmbeddingProgress = z.infer<typeof EmbeddingProgress>;

export const IndexingProgress = z.object({
  total: z.number().int(),
  waiting: z.number().int(),
  done: z.number().int(),
  failed: z.number().int(),
  failures: z
    .array(LibraryItem)
    .describe("The first 200 files that have an error, those that are being tried again among them."),
  embedding: EmbeddingProgress.nullable().describe("Null with intelligence off, or with no embedding model."),
});
export type IndexingProgress = z.infer<typeof IndexingProgress>;
