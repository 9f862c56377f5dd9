import { createHash } from "node:crypto";
import { LIMITS } from "../../../shared/limits.ts";
import type { SourceProblem } from "../../../shared/sources.ts";
import { inBatches } from "../../platform/database.ts";
import { mediaTypeOf } from "../files/store.ts";
import type { Context } from "../operation.ts";
import { changeTree } from "../pages/tree.ts";
import { type Listed, type Origin, reasonOf } from "./origin.ts";
import { type Entry, originOf, type SourceRow } from "./read.ts";
import { entriesOf, markMissing } from "./remove.ts";
import { type Examined, folderOf, Shelf } from "./shelve.ts";

/** Files in one transaction, for which everyone's typing waits. */
const BATCH = 50;
const READS_AT_ONCE = 10;
const PROBLEMS_KEPT = 20;
/** PostgreSQL cannot index a much longer one. */
const PATH_BYTES = 2000;

/** A file too large to read on every change gets a hash that no other has, so it is nobody's duplicate. */
async function hashOf(origin: Origin, source: SourceRow, file: Listed, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  if (file.size > LIMITS.sources.hashedBytes)
    return hash.update(JSON.stringify([source.id, file.path, file.stamp])).digest("hex");
  for await (const chunk of origin.read(file)) {
    signal.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest("hex");
}

/**
 * Brings a source's pages up to date, and gives what it had to leave out. Nothing counts as removed unless
 * the whole listing succeeded. `goOn` throws to stop it between batches.
 */
export async function scanSource(
  context: Context,
  source: SourceRow,
  signal: AbortSignal,
  goOn: () => Promise<void>,
): Promise<SourceProblem[]> {
  const origin = originOf(context, source);
  const problems: SourceProblem[] = [];
  const present = new Set<string>();
  const unlisted = new Set<string>();
  const report = (path: string, error: unknown): undefined => {
    if (problems.length < PROBLEMS_KEPT) problems.push({ path, message: reasonOf(error) });
  };

  async function examine(file: Listed, entry: Entry | undefined): Promise<Examined | undefined> {
    try {
      if (Buffer.byteLength(file.path) > PATH_BYTES || file.path.split("/").length >= LIMITS.treeDepth)
        throw new Error("Its path is too long, or too deeply nested.");
      const sha256 = await hashOf(origin, source, file, signal);
      return { ...file, entry, sha256, mediaType: await mediaTypeOf(file.path) };
    } catch (error) {
      signal.throwIfAborted();
      return report(file.path, error);
    }
  }

  const listing = origin.list((path, error) => {
    if (!path) throw error;
    unlisted.add(path);
    report(path, error);
  });
  for await (const files of listing) {
    await goOn();
    for (const { path } of files)
      for (let at = path; at && !present.has(at); at = folderOf(at)) present.add(at);
    if (present.size > LIMITS.sources.entries)
      throw new Error(
        `A source may hold at most ${LIMITS.sources.entries.toLocaleString("en")} files and folders.`,
      );
    if (files.length === 0) continue;
    const entries = await context.db
      .selectFrom("sourceEntries")
      .selectAll()
      .where("sourceId", "=", source.id)
      .where(
        "path",
        "in",
        files.map(({ path }) => path),
      )
      .execute();
    const known = new Map(entries.map((entry) => [entry.path, entry]));
    const changed = files.filter(({ path, stamp }) => {
      const entry = known.get(path);
      return !entry || (entry.pageId !== null && (entry.missing || entry.stamp !== stamp));
    });
    for (const batch of inBatches(changed, BATCH)) {
      const examined: Examined[] = [];
      for (const some of inBatches(batch, READS_AT_ONCE)) {
        const read = await Promise.all(some.map((file) => examine(file, known.get(file.path))));
        examined.push(...read.filter((file) => file !== undefined));
      }
      await changeTree(context, (tree) => new Shelf(tree, source).put(examined));
    }
  }

  // A disk that was unmounted meanwhile would otherwise look as if its last folders had been emptied.
  await origin.check();
  const isUnlisted = (path: string): boolean =>
    path !== "" && (unlisted.has(path) || isUnlisted(folderOf(path)));
  for await (const entries of entriesOf(context.db, source.id)) {
    await goOn();
    const gone = entries.filter(({ path, missing }) => !missing && !present.has(path) && !isUnlisted(path));
    if (gone.length === 0) continue;
    if (present.size === 0)
      throw new Error(
        "It now looks empty, as an unmounted disk does, so nothing was removed. If it really is, detach it.",
      );
    await changeTree(context, (tree) => markMissing(tree, gone));
  }
  return problems;
}
