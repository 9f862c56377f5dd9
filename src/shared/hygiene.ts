import { z } from "zod";
import { LibraryItem } from "./library.ts";

export const SuggestionKind = z.enum(["duplicates", "similar", "large", "empty"]);
export type SuggestionKind = z.infer<typeof SuggestionKind>;

const Saves = z.number().int().describe("Bytes that are freed once the trash is emptied.");

export const Suggestion = z.object({
  id: z.string(),
  kind: SuggestionKind,
  keep: LibraryItem.nullable().describe("The copy that stays."),
  trash: z.array(LibraryItem).describe("The first of those that go."),
  count: z.number().int().describe("How many go."),
  saves: Saves,
});
export type Suggestion = z.infer<typeof Suggestion>;

/** All the suggestions of one kind, as one. */
export const SuggestionTotal = z.object({
  id: z.string().describe("Applies them all."),
  kind: SuggestionKind,
  suggestions: z.number().int(),
  count: z.number().int().describe("How many files or folders go."),
  saves: Saves,
  more: z.boolean().describe("Whether others will follow, which are too many for one step."),
});
export type SuggestionTotal = z.infer<typeof SuggestionTotal>;
