import { z } from "zod";

const Text = z.string().trim().max(1024);

export const SourceLocation = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("folder"), path: Text.min(1).describe("An absolute path on the server.") }),
  z.object({
    kind: z.literal("s3"),
    bucket: Text.regex(/^[\w.-]+$/, "must be the bucket's name alone, without s3:// or a prefix"),
    prefix: Text.default(""),
    endpoint: z
      .url({ protocol: /^https?$/ })
      .max(1024)
      .optional()
      .describe("For a store other than AWS."),
    region: Text.regex(/^[a-z\d-]+$/i, "must be a region's name, like eu-west-1").optional(),
  }),
]);
export type SourceLocation = z.infer<typeof SourceLocation>;

export const SourceProblem = z.object({ path: z.string(), message: z.string() });
export type SourceProblem = z.infer<typeof SourceProblem>;

export const Source = z.object({
  id: z.string(),
  folderId: z.string().nullable().describe("The page that its files are shown under."),
  location: SourceLocation,
  state: z.enum(["waiting", "scanning", "done", "failed", "detaching"]),
  error: z.string().nullable(),
  problems: z.array(SourceProblem).describe("The first paths that the last scan had to leave out."),
  files: z.number().int(),
  scannedAt: z.iso.datetime().nullable().describe("When a scan last reached the end."),
});
export type Source = z.infer<typeof Source>;
