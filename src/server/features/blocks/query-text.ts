import { insertAt } from "../../../shared/blocks/page.ts";
import { newBlockId, writeBlock } from "../../../shared/blocks/read.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { normalizeText } from "../../../shared/text.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { about } from "./targets.ts";

/** "Build logs" and "design files" are searches: a verb counts only with a word that makes it an order. */
const REQUEST = [
  /^(please|(can|could|would|will) you|i (want|need|would like)|i['’]d like|help me|let['’]s)\b/i,
  /^(create|make|build|generate|write|design|draft|add|set up|put together) (me|us|an?|the|my|our|new|page|dashboard)\b/i,
  /^(an? )?(new )?(page|dashboard) (that|which|showing|listing|to show)\b/i,
];

/** A new document's text, ending in a live query block. */
export async function withQueryBlock(
  context: Context,
  {
    content = "",
    queryText,
    bucketId,
  }: { content?: string | undefined; queryText: string; bucketId: string },
): Promise<string> {
  const query = queryText.trim().replace(/\s+/g, " ");
  const { words, chars } = LIMITS.blocks.queryText;
  if (query.length > chars || query.split(" ").length > words || REQUEST.some((form) => form.test(query))) {
    throw new Refusal(
      "invalid",
      `Nothing was created: queryText must be a short library search of at most ${words} words, such as "beach photos from 2026", not a whole request. Call again with only the words that describe the files, or leave it out and use add_page_block.`,
    );
  }
  await requireDrive(context, bucketId).catch(about("bucketId"));
  const text = normalizeText(content);
  return insertAt(text, text.length, writeBlock({ id: newBlockId(), type: "query", query, bucketId }));
}
