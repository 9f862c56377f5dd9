import type { Block, Component, Fields } from "../../../../shared/blocks/types.ts";

/** What a new component holds, so that it shows something at once. `source` names a search of its block. */
export function starterComponent(type: Component["type"], source: string): Fields {
  const stat = { type: "stat", source };
  const tab = (label: string, inner: string): Fields => ({ label, components: [{ type: inner, source }] });
  const starters: Partial<Record<Component["type"], Fields>> = {
    layout: { components: [stat, { ...stat, measure: "size" }] },
    tabs: { tabs: [tab("Gallery", "gallery"), tab("Table", "table")] },
    heading: { text: "Heading" },
    text: { text: "Text" },
    select: { source, options: ["Images", "PDFs", "Videos"] },
  };
  return { type, ...(starters[type] ?? { source }) };
}

export const FIRST_SEARCH = "files";

export function starterBlock(type: Block["type"], bucketId: string | undefined): Fields {
  if (type === "query" || type === "graph") return { type, bucketId };
  if (type !== "ui") return { type };
  const components = (["search", "layout", "gallery"] as const).map((inner) =>
    starterComponent(inner, FIRST_SEARCH),
  );
  return { type, bucketId, queries: { [FIRST_SEARCH]: "" }, components };
}
