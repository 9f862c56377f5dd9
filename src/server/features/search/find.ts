import { LIMITS } from "../../../shared/limits.ts";
import type { SearchMode, SearchResults } from "../../../shared/search.ts";
import type { Actor } from "../../access/actor.ts";
import { isoTime } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { locate } from "../pages/queries.ts";
import type { Reach } from "./store.ts";

export type Query = Omit<Reach, "actor"> & { q: string; mode: SearchMode };

const NOTES = {
  limit: `More pages match. Narrow the search, or raise limit (at most ${LIMITS.search.results}).`,
  time: `The search was stopped after ${LIMITS.search.patternMs / 1000} seconds, so more pages may match. Use a simpler pattern, with some plain text in it.`,
};

/** An actor as plain data, which can be sent to a thread. */
export const portable = ({ userId, author, rights }: Actor): Actor => ({
  userId,
  author,
  rights: new Map(rights),
});

/** Every search. It changes nothing that a caller can see, so it may be run again under other rights. */
export async function findPages(context: Context, { q, mode, ...reach }: Query): Promise<SearchResults> {
  if (mode !== "text" && !q.trim()) throw new Refusal("invalid", "The pattern must not be empty.");
  if (reach.driveId) await requireDrive(context, reach.driveId);
  const { search } = context;
  await search.catchUp();
  const thread = mode === "text" ? search.queries : search.patterns;
  const { hits, cut } = await thread.run(mode, q, { ...reach, actor: portable(context.actor) });
  context.turn?.read(hits.map((hit) => hit.scopeId));
  const items = (await locate(context, hits)).map(
    ({ id, driveId, title, type, path, updatedAt, snippet, lines, matchingLines }) => {
      return { id, driveId, title, type, path, updatedAt: isoTime(updatedAt), snippet, lines, matchingLines };
    },
  );
  return { items, truncated: cut !== undefined, note: cut && NOTES[cut] };
}
