import { z } from "zod";
import { Description, labelsOf, NO_LABELS, saveLabels, Tag } from "../library/labels.ts";
import { parseInput } from "../operation.ts";
import type { PageData } from "./page-data.ts";

const Tags = z.array(Tag).max(1000).default([]);
const FileData = z.object({
  description: Description.optional(),
  tags: Tags,
  removedTags: Tags,
  model: z.object({ name: z.string().max(300).nullable(), description: Description, tags: Tags }).optional(),
});

/** A file's description and tags. The model's travel too, so that an import need not send the images again. */
export const fileData: PageData = {
  async save({ db }, pageId): Promise<z.input<typeof FileData> | undefined> {
    const { description, tags, removed } = (await labelsOf(db, [pageId])).get(pageId) ?? NO_LABELS;
    const info = await db
      .selectFrom("fileInfo")
      .select(["modelDescription", "describedWith"])
      .where("pageId", "=", pageId)
      .executeTakeFirst();
    if (!description && !info?.modelDescription && tags.length + removed.length === 0) return undefined;
    const from = (wanted: string): string[] =>
      tags.flatMap(({ tag, source }) => (source === wanted ? tag : [])).sort();
    return {
      description: description ?? undefined,
      tags: from("person"),
      removedTags: removed.sort(),
      model: info?.modelDescription
        ? { name: info.describedWith, description: info.modelDescription, tags: from("model") }
        : undefined,
    };
  },

  async restore({ db }, pageId, data) {
    const { description, tags, removedTags, model } = parseInput(FileData, data);
    const all = [...new Set([...tags, ...(model?.tags ?? [])])];
    const sourced = all.map((tag) => ({
      tag,
      source: tags.includes(tag) ? ("person" as const) : ("model" as const),
    }));
    await saveLabels(db, [
      [pageId, { description: description || null, tags: sourced, removed: [...new Set(removedTags)] }],
    ]);
    // Not into the cache that all drives share: anyone can write a manifest.
    if (model)
      await db
        .updateTable("fileInfo")
        .set({ modelDescription: model.description, describedWith: model.name })
        .where("pageId", "=", pageId)
        .execute();
    return [];
  },
};
