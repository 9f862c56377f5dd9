import { generateKeyBetween } from "fractional-indexing";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { addVersions, mediaTypeOf, storeBytes, withBlobKeys } from "../files/store.ts";
import type { Context } from "../operation.ts";
import { addPages, type Destination, type PlacedPage } from "../pages/tree.ts";
import type { Archive } from "./archive.ts";
import { convert } from "./convert.ts";
import type { LinkSource } from "./links-in.ts";
import { readManifests } from "./manifest.ts";
import { PAGE_DATA } from "./page-data.ts";
import { flatten, type Planned, planImport } from "./plan.ts";
import { countPage, emptyResult, type ImportResult, warn } from "./result.ts";
import { type Stage, staged } from "./staging.ts";
import { Targets } from "./targets.ts";

/** One transaction's worth. Everyone's typing waits for it. */
const BATCH = { pages: 64, bytes: 512 * 1024 };

type Slot = Pick<PlacedPage, "to" | "position"> & { planned: Planned };
type Made = PlacedPage & Slot;

/** The first position under a parent is left free, for the parent's own text if that turns out unreadable. */
const FIRST = generateKeyBetween(null, null);
const under = (to: Destination, parentId: string): Destination => ({ ...to, parentId, depth: to.depth + 1 });

function* slots(pages: Planned[], to: Destination): Generator<Slot> {
  let position = FIRST;
  for (const planned of pages) {
    position = generateKeyBetween(position, null);
    yield { planned, to, position };
    yield* slots(planned.children, under(to, planned.id));
  }
}

function* batches(all: Iterable<Slot>): Generator<Slot[]> {
  let batch: Slot[] = [];
  let bytes = 0;
  for (const slot of all) {
    batch.push(slot);
    bytes += slot.planned.source === "file" ? 0 : (slot.planned.entry?.size ?? 0);
    if (batch.length < BATCH.pages && bytes < BATCH.bytes) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Like `Promise.all`, but nothing is still reading or writing when a failure is cleaned up after. */
async function allDone<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

async function readBatch(batch: Slot[], links: LinkSource, result: ImportResult): Promise<Made[]> {
  const read = await allDone(
    batch.map(async (slot) => ({ ...slot, ...(await convert(slot.planned, links)) })),
  );
  return read.flatMap((converted): Made[] => {
    const { planned, warnings, links: found } = converted;
    for (const message of warnings) warn(result, planned.paths[0], message);
    result.counts.links += found?.resolved ?? 0;
    result.counts.brokenLinks += found?.broken ?? 0;
    const page = { ...converted, id: planned.id };
    if (page.type !== "FILE" || planned.children.length === 0) return [page];
    // A file cannot hold pages, so it goes into a folder with them.
    return [
      { ...page, type: "FOLDER", title: planned.title },
      { ...page, id: newId(), to: under(page.to, planned.id), position: FIRST },
    ];
  });
}

function writeBatch(context: Context, stage: Stage, pages: Made[], count: number): Promise<void> {
  const files = pages.flatMap(({ id, type, title, planned: { entry, listing } }) =>
    type === "FILE" && entry ? { id, title, entry, listing } : [],
  );
  return withBlobKeys(context, files.length, async (keys) => {
    const versions = await allDone(
      files.map(async ({ id, title, entry, listing }, index) => ({
        ...(await storeBytes(context, keys[index] ?? "", entry.read())),
        mediaType: listing?.mediaType ?? (await mediaTypeOf(title)),
        pageId: id,
        number: 1,
      })),
    );
    await stage.step(count, async (tree) => {
      await addPages(tree, pages);
      await addVersions(tree.db, context.actor.author.id, versions);
    });
  });
}

async function restoreData(
  stage: Stage,
  {
    id,
    type,
    planned: {
      listing,
      paths: [path],
    },
  }: Made,
  { scopeId, targets, result }: { scopeId: string; targets: Targets; result: ImportResult },
): Promise<void> {
  const handler = PAGE_DATA[type];
  if (!handler || !listing) return;
  const root = path.slice(0, path.length - listing.path.length);
  const idOf = (other: string): string | undefined => targets.at(root + other)?.id;
  try {
    await stage.step(0, async (tree) => {
      for (const message of await handler.restore(tree, id, listing.data, { scopeId, idOf }))
        warn(result, path, message);
    });
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, `${path}: ${error.message}`) : error;
  }
}

const levelsOf = (pages: Planned[]): number =>
  pages.reduce((deepest, { children }) => Math.max(deepest, 1 + levelsOf(children)), 0);

/** Makes the pages that an archive stands for, after those already at `to`: all of them, or none. */
export async function importArchive(
  context: Context,
  { entries, hidden }: Archive,
  to: Destination,
  isCancelled: () => boolean,
): Promise<ImportResult> {
  const listings = await readManifests(entries);
  const top = await planImport(entries, listings, LIMITS.treeDepth - to.depth);
  if (top.length === 0)
    throw new Refusal("invalid", "There is nothing to import. Dot-files and symbolic links are left out.");
  const all = flatten(top);
  const links = {
    driveId: to.driveId,
    targets: new Targets(all),
    isVault: [...hidden].some((path) => path.endsWith(".obsidian")),
  };
  const result = emptyResult(hidden);
  for (const { kind, path } of entries)
    if (kind === "symlink") warn(result, path, "It is a symbolic link, and was not followed.");

  await staged(context, { to, total: all.length, levels: levelsOf(top), isCancelled }, async (stage) => {
    const withData: Made[] = [];
    for (const batch of batches(slots(top, stage.top))) {
      const pages = await readBatch(batch, links, result);
      await writeBatch(context, stage, pages, batch.length);
      for (const page of pages) {
        const { id, title, type, planned } = page;
        countPage(result, type);
        if (page.to === stage.top) result.pages.push({ id, title, type });
        if (planned.listing?.data !== undefined && type === (planned.listing.type ?? type))
          withData.push({ ...page, content: undefined });
      }
    }
    for (const page of withData)
      await restoreData(stage, page, { scopeId: to.scopeId, targets: links.targets, result });
  });
  return result;
}
