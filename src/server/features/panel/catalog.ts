import type { EventData } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Run } from "../conversations/run.ts";
import { describeItems } from "../library/items.ts";
import type { Context } from "../operation.ts";

/** How far back the catalog looks, in turns. */
const TURNS = 20;
const DESCRIPTION_CHARS = 400;

/**
 * The files that earlier turns found, newest search first, as they are now: one that has since been trashed, or
 * closed to the asker, is left out. Undefined if nothing has been found.
 */
export async function catalogOf(run: Run, context: Context): Promise<string | undefined> {
  const { conversationId, thread, seq } = run.record;
  const earlier = context.db
    .selectFrom("runs")
    .select("id")
    .where("conversationId", "=", conversationId)
    .where("thread", "=", thread)
    .where("seq", "<", seq)
    .orderBy("seq", "desc")
    .limit(TURNS);
  const events = await context.db
    .selectFrom("conversationEvents")
    .select("data")
    .where("runId", "in", earlier)
    .where("name", "=", "files")
    .orderBy("seq", "desc")
    .execute();
  const foundBy = new Map<string, string>();
  for (const { data } of events) {
    const { files, query }: EventData<"files"> = JSON.parse(data);
    for (const { id } of files)
      if (!foundBy.has(id) && foundBy.size < LIMITS.panel.catalogFiles) foundBy.set(id, query);
  }
  if (foundBy.size === 0) return undefined;

  const items = await describeItems(context, [...foundBy.keys()]);
  run.quoted.push(...items.map(({ id }) => id));
  const lines = items.map(({ id, path, type, file }) =>
    JSON.stringify({
      id,
      path,
      foundBy: foundBy.get(id),
      type: file?.mediaType ?? type,
      bytes: file?.size,
      pixels: file?.width ? `${file.width}x${file.height}` : undefined,
      date: file?.date.slice(0, 10),
      description: file?.description?.slice(0, DESCRIPTION_CHARS).toWellFormed(),
      tags: file?.tags.length ? file.tags : undefined,
    }),
  );
  const gone = foundBy.size - items.length;
  const missing =
    gone > 0 ? ` ${gone} more were found but are no longer available: do not use or offer them.` : "";
  return `[The catalog: the files found so far, as they are now. Answer follow-ups from it without listing again.${missing}]\n${lines.join("\n")}`;
}
