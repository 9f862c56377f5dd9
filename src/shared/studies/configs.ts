import { z } from "zod";
import { PROVIDER_IDS } from "../models.ts";
import { Abilities } from "../pages.ts";

export const ConfigId = z
  .string()
  .regex(/^[\w-][\w.-]{0,63}$/, "must be 1 to 64 letters, digits, hyphens, underscores or inner dots")
  .describe("Names the study in its link, /s/{configId}.");

export const StudyProblem = z.object({
  severity: z.enum(["error", "warning"]),
  message: z.string(),
  line: z.number().int(),
  column: z.number().int(),
  from: z.number().int(),
  to: z.number().int(),
});

export const StudyKeys = z
  .partialRecord(z.enum(PROVIDER_IDS), z.string().trim().min(1).max(4000).nullable())
  .describe("The study's own API keys, by provider. Null removes one, and those not named are kept.");
export type StudyKeys = z.infer<typeof StudyKeys>;

export const StudySummary = z.object({
  id: z.string().describe("The STUDY page's."),
  configId: z.string(),
  title: z.string(),
  driveId: z.string(),
  url: z.string().describe("The participants' link."),
  status: z.enum(["draft", "open", "closed"]).describe("Only an open study starts new sessions."),
  published: z.number().int().nullable().describe("The number of the version that new sessions get."),
  metadata: z.record(z.string(), z.unknown()),
  keys: z.array(z.enum(PROVIDER_IDS)).describe("The providers that it has a key of its own for."),
  tokenCap: z.number().int(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  can: Abilities,
});
export type StudySummary = z.infer<typeof StudySummary>;

export const StudyDetails = StudySummary.extend({
  source: z.string().nullable().describe("The published YAML."),
  files: z.array(z.string()).describe("The paths of the HTML files under its page."),
  filesChanged: z.boolean().describe("Whether one that the published version uses has changed since."),
});
export type StudyDetails = z.infer<typeof StudyDetails>;
