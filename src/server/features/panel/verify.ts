import { readPage } from "../../../shared/blocks/page.ts";
import { Refusal } from "../../platform/errors.ts";
import { type BlockRun, runPage } from "../blocks/run.ts";
import type { RecordedChange } from "../conversations/changes.ts";
import type { Context } from "../operation.ts";
import { requireDocument } from "../pages/text.ts";

/** A page that a turn has made, or whose blocks it has added to or changed, as it ran just now. */
export interface Checked {
  id: string;
  title: string;
  blank: boolean;
  /** Only the turn's own: it does not answer for those that it found there. */
  blocks: { id: string; type: string; label: string; problem?: string }[];
}

function problemOf({ error, results = [] }: BlockRun): string | undefined {
  const empty = results.filter((result) => result.empty);
  const searches = empty.map(({ query, place, filters }) => {
    const read = filters ? ` (read as ${filters.join(", ")})` : "";
    return `${query ? `The search “${query}”` : "The search for every file"}${read}${place ? ` at ${place}` : ""} is empty.`;
  });
  return error ?? (searches.slice(0, 5).join(" ") || undefined);
}

async function check(context: Context, pageId: string, changes: RecordedChange[]): Promise<Checked[]> {
  const { documents } = context;
  await requireDocument(context, pageId, "viewer");
  const own = changes.flatMap(({ change }) => (change.pageId === pageId ? change : []));
  const made = own.some(({ kind }) => kind === "created");
  const before = made ? undefined : own.find((change) => change.kind === "edited")?.before;
  const found = new Set(
    before && readPage(await documents.textOf(pageId, before)).map(({ source }) => source),
  );
  const { text } = await documents.read(pageId);
  const mine = new Set(readPage(text).flatMap(({ id, source }) => (found.has(source) ? [] : id)));
  if (!made && mine.size === 0) return [];

  const { title, blocks } = await runPage(context, pageId);
  const checked = blocks
    .filter(({ id }) => mine.has(id))
    .map((block) => ({
      id: block.id,
      type: block.type ?? "",
      label: block.title || block.target?.title || block.results?.[0]?.query || "",
      problem: problemOf(block),
    }));
  return [{ id: pageId, title, blank: !text.trim(), blocks: checked }];
}

/** Runs the documents that these changes authored. One that has since been trashed or closed is left out. */
export async function verify(context: Context, changes: RecordedChange[]): Promise<Checked[]> {
  const written = changes.filter(({ change }) => change.kind === "created" || change.kind === "edited");
  const pages: Checked[] = [];
  for (const pageId of new Set(written.map(({ change }) => change.pageId))) {
    try {
      pages.push(...(await check(context, pageId, written)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return pages;
}
