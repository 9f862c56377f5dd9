import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { normalizeText } from "../../../shared/text.ts";
import { type Db, inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { markStale } from "../../platform/stale.ts";
import { reportChange } from "../audit/writes.ts";
import type { PageRow } from "../pages/queries.ts";
import type { TreeContext } from "../pages/tree.ts";
import type { Labels } from "../turn.ts";

/** Tags that look the same are the same. */
export const Tag = z
  .string()
  .overwrite((tag) =>
    tag
      .replace(/\s+/g, " ")
      .replace(/^[ #]+/, "")
      .trim()
      .toLowerCase()
      .normalize("NFC"),
  )
  .min(1, "must not be empty")
  .max(LIMITS.labels.tagChars);
export const Tags = z.array(Tag).max(LIMITS.labels.tags);

export const Description = z
  .string()
  .overwrite((text) => normalizeText(text).trim())
  .max(LIMITS.labels.descriptionChars);

export interface LabelEdit {
  description?: string | null | undefined;
  addTags?: string[] | undefined;
  removeTags?: string[] | undefined;
}

export const NO_LABELS: Labels = { description: null, tags: [], removed: [] };

export async function labelsOf(db: Db, pageIds: string[]): Promise<Map<string, Labels>> {
  const all = new Map<string, Labels>();
  for (const ids of inBatches(pageIds)) {
    const [infos, tags, removed] = await Promise.all([
      db.selectFrom("fileInfo").select(["pageId", "description"]).where("pageId", "in", ids).execute(),
      db.selectFrom("fileTags").selectAll().where("pageId", "in", ids).orderBy("tag").execute(),
      db.selectFrom("removedTags").selectAll().where("pageId", "in", ids).orderBy("tag").execute(),
    ]);
    for (const { pageId, description } of infos) all.set(pageId, { description, tags: [], removed: [] });
    for (const { pageId, tag, source } of tags) all.get(pageId)?.tags.push({ tag, source });
    for (const { pageId, tag } of removed) all.get(pageId)?.removed.push(tag);
  }
  return all;
}

export async function saveLabels(trx: Db, all: [pageId: string, labels: Labels][]): Promise<void> {
  for (const batch of inBatches(all)) {
    const ids = batch.map(([pageId]) => pageId);
    for (const description of new Set(batch.map(([, labels]) => labels.description))) {
      const same = batch.flatMap(([pageId, labels]) => (labels.description === description ? pageId : []));
      await trx.updateTable("fileInfo").set({ description }).where("pageId", "in", same).execute();
    }
    await trx.deleteFrom("fileTags").where("pageId", "in", ids).execute();
    await trx.deleteFrom("removedTags").where("pageId", "in", ids).execute();
    for (const rows of inBatches(
      batch.flatMap(([pageId, { tags }]) => tags.map((tag) => ({ pageId, ...tag }))),
    ))
      await trx.insertInto("fileTags").values(rows).execute();
    for (const rows of inBatches(
      batch.flatMap(([pageId, { removed }]) => removed.map((tag) => ({ pageId, tag }))),
    ))
      await trx.insertInto("removedTags").values(rows).execute();
    await markStale(trx, ids);
  }
}

function edited(before: Labels, { description, addTags = [], removeTags = [] }: LabelEdit): Labels {
  const added = [...new Set(addTags)].filter(
    (tag) => !before.tags.some((has) => has.tag === tag && has.source === "person"),
  );
  const taken = before.tags.map(({ tag }) => tag).filter((tag) => removeTags.includes(tag));
  return {
    description: description === undefined ? before.description : description || null,
    tags: [
      ...before.tags.filter(({ tag }) => !taken.includes(tag) && !added.includes(tag)),
      ...added.map((tag) => ({ tag, source: "person" as const })),
    ],
    removed: [...new Set([...before.removed, ...taken])].filter((tag) => !added.includes(tag)),
  };
}

/** Changes the descriptions and tags of files that the actor may edit. Publish `files` afterwards. */
export async function editLabels(
  tree: TreeContext,
  files: Pick<PageRow, "id" | "title">[],
  edit: LabelEdit,
): Promise<void> {
  const both = edit.addTags?.find((tag) => edit.removeTags?.includes(tag));
  if (both) throw new Refusal("invalid", `The tag "${both}" cannot be both added and removed.`);
  const present = await labelsOf(
    tree.db,
    files.map(({ id }) => id),
  );
  const changed: [string, Labels][] = [];
  for (const { id, title } of files) {
    const before = present.get(id) ?? NO_LABELS;
    const after = edited(before, edit);
    if (JSON.stringify(after) === JSON.stringify(before)) continue;
    if (after.tags.filter(({ source }) => source === "person").length > LIMITS.labels.tags)
      throw new Refusal("too_large", `${title} would have more than ${LIMITS.labels.tags} tags.`);
    await reportChange(tree, { kind: "labelled", pageId: id, before, after });
    changed.push([id, after]);
  }
  await saveLabels(tree.db, changed);
}

/** Takes an edit back, tag by tag. False if the description has changed again since, and so stays. */
export async function revertLabels(
  tree: TreeContext,
  page: PageRow,
  { before, after }: { before: Labels; after: Labels },
): Promise<boolean> {
  const now = (await labelsOf(tree.db, [page.id])).get(page.id) ?? NO_LABELS;
  const standing = ({ tags, removed }: Labels, tag: string): string | boolean =>
    tags.find((has) => has.tag === tag)?.source ?? removed.includes(tag);
  const goesBack = (tag: string): boolean => standing(now, tag) === standing(after, tag);
  const isUntouched = now.description === after.description;
  const reverted = {
    description: isUntouched ? before.description : now.description,
    tags: [
      ...before.tags.filter(({ tag }) => goesBack(tag)),
      ...now.tags.filter(({ tag }) => !goesBack(tag)),
    ],
    removed: [...before.removed.filter(goesBack), ...now.removed.filter((tag) => !goesBack(tag))],
  };
  await saveLabels(tree.db, [[page.id, reverted]]);
  tree.touch(page.driveId, page.scopeId);
  return isUntouched || before.description === after.description;
}

/** For comparing a change's two sides. */
export const labelLines = ({ description, tags }: Labels): string =>
  [description, ...tags.map(({ tag }) => `#${tag}`).sort()]
    .flatMap((line) => (line ? `${line}\n` : []))
    .join("");
