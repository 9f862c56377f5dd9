import { LIMITS } from "../../../shared/limits.ts";
import type { SearchMode, SearchResults } from "../../../shared/search.ts";
import type { Actor } from "../../access/actor.ts";
import { isoTime } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { type DriveRow, requireDrive } from "../drives/queries.ts";
import { embedQuery } from "../embeddings/queries.ts";
import type { Context } from "../operation.ts";
import { locate } from "../pages/queries.ts";
import type { Asked } from "./ranked.ts";
import type { Reach } from "./store.ts";

export type Query = Omit<Reach, "actor"> & { q: string; mode: SearchMode; utcOffset?: number | undefined };

const NOTES = {
  limit: `More pages match. Narrow the search, or raise limit (at most ${LIMITS.search.results}).`,
  time: `The search was stopped after ${LIMITS.search.patternMs / 1000} seconds, so more pages may match. Use a simpler pattern, with some plain text in it.`,
  backlog: "Many pages are still being indexed, so more may match in a while.",
};

/** An actor as plain data, which can be sent to a thread. */
export const portable = ({ userId, author, rights }: Actor): Actor => ({
  userId,
  author,
  rights: new Map(rights),
});

/** A query as a thread takes it, with its embedding if it may have one. Without `drive`, for all drives. */
export async function prepare(
  context: Context,
  query: string,
  drive?: DriveRow,
  utcOffset = 0,
): Promise<Asked> {
  const asked = { query, clock: { now: Date.now(), utcOffset } };
  if (!query.trim()) return asked;
  const subject = (): Promise<string> =>
    context.search.queries.run("subject", asked, { actor: portable(context.actor), driveId: drive?.id });
  return { ...asked, near: await embedQuery(context, drive && [drive], subject) };
}

/** Every search. It changes nothing that a caller can see, so it may be run again under other rights. */
export async function findPages(
  context: Context,
  { q, mode, utcOffset, ...asked }: Query,
): Promise<SearchResults> {
  if (mode !== "text" && !q.trim()) throw new Refusal("invalid", "The pattern must not be empty.");
  const drive = asked.driveId ? await requireDrive(context, asked.driveId) : undefined;
  const { search } = context;
  const current = await search.catchUpUnlessFarBehind();
  const reach = { ...asked, actor: portable(context.actor) };
  const found = await (mode === "text"
    ? search.queries.run(mode, await prepare(context, q, drive, utcOffset), reach)
    : search.patterns.run(mode, q, reach));
  const { hits, chips = [], scopeIds = [], cut = current ? undefined : "backlog" } = found;
  context.turn?.read([...scopeIds, ...hits.map((hit) => hit.scopeId)]);
  const items = (await locate(context, hits)).map(
    ({ id, driveId, title, type, path, updatedAt, snippet, lines, matchingLines }) => {
      return { id, driveId, title, type, path, updatedAt: isoTime(updatedAt), snippet, lines, matchingLines };
    },
  );
  return {
    items,
    truncated: cut !== undefined,
    note: cut && NOTES[cut],
    chips: chips.length > 0 ? chips : undefined,
  };
}
