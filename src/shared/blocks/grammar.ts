import { LIMITS } from "../limits.ts";
import type { Block, Component, Listing, Plot, Tab } from "./types.ts";

/** One field of a block or a component. The checker, the form and the tools' descriptions all read these. */
export type Field = { label: string; required?: true } & (
  | { kind: "line" | "markdown" | "search" | "bucket" | "page" | "file" | "source" }
  | { kind: "options" | "queries" | "components" | "tabs" }
  | { kind: "count"; fallback: number }
  /** `options` gives each value's label. `synonyms` are accepted, but not offered. */
  | { kind: "choice"; options: Record<string, string>; fallback?: string; synonyms?: Record<string, string> }
);

export interface Shape {
  label: string;
  fields: Record<string, Field>;
}

type FieldsOf<T> = Record<Exclude<keyof T, "type">, Field>;
type Shapes<T extends { type: string }> = { [S in T as S["type"]]: Shape & { fields: FieldsOf<S> } };

const title: Field = { kind: "line", label: "Title" };
const label: Field = { kind: "line", label: "Label" };
const query: Field = { kind: "search", label: "Search" };
const bucketId: Field = { kind: "bucket", label: "Drive" };
const source: Field = { kind: "source", label: "Named search", required: true };
const components: Field = { kind: "components", label: "Components", required: true };
const measure: Field = {
  kind: "choice",
  label: "Measure",
  options: { count: "Number of files", size: "Total size" },
  fallback: "count",
};

const listing: FieldsOf<Listing> = {
  sort: {
    kind: "choice",
    label: "Order",
    options: {
      relevance: "Best match",
      name: "Name",
      newest: "Newest",
      oldest: "Oldest",
      largest: "Largest",
      smallest: "Smallest",
    },
  },
  limit: { kind: "count", label: "Files shown", fallback: LIMITS.blocks.files.usual },
};

const plot: FieldsOf<Plot> = {
  chart: {
    kind: "choice",
    label: "Chart",
    options: { bar: "Bar", line: "Line", pie: "Pie", timeline: "Timeline" },
    fallback: "bar",
  },
  by: {
    kind: "choice",
    label: "Group by",
    options: {
      type: "Type",
      tag: "Tag",
      folder: "Folder",
      person: "Person",
      day: "Day",
      month: "Month",
      year: "Year",
    },
    synonyms: { date: "month" },
  },
  measure,
};

export const BLOCKS: Shapes<Block> = {
  query: {
    label: "File search",
    fields: {
      title,
      query,
      bucketId,
      view: {
        kind: "choice",
        label: "Show as",
        options: { grid: "Grid", list: "List", table: "Table" },
        fallback: "grid",
      },
      ...listing,
    },
  },
  graph: { label: "Chart", fields: { title, query, bucketId, ...plot } },
  note: {
    label: "Note",
    fields: {
      title,
      text: { kind: "markdown", label: "Text", required: true },
      tone: {
        kind: "choice",
        label: "Tone",
        options: { info: "Information", tip: "Tip", warning: "Warning" },
        fallback: "info",
      },
    },
  },
  media: {
    label: "Media",
    fields: {
      fileId: { kind: "file", label: "File", required: true },
      caption: { kind: "line", label: "Caption" },
    },
  },
  embed: { label: "Embedded page", fields: { pageId: { kind: "page", label: "Page", required: true } } },
  ui: {
    label: "Custom UI",
    fields: { title, bucketId, queries: { kind: "queries", label: "Named searches" }, components },
  },
};

/** All that a Custom UI may hold. */
export const COMPONENTS: Shapes<Component> = {
  layout: {
    label: "Layout",
    fields: {
      direction: {
        kind: "choice",
        label: "Direction",
        options: { row: "Side by side", column: "Stacked" },
        fallback: "row",
      },
      components,
    },
  },
  tabs: { label: "Tabs", fields: { tabs: { kind: "tabs", label: "Tabs", required: true } } },
  heading: { label: "Heading", fields: { text: { kind: "line", label: "Text", required: true } } },
  text: { label: "Text", fields: { text: { kind: "markdown", label: "Text", required: true } } },
  stat: { label: "Stat", fields: { label, source, measure } },
  table: { label: "Table", fields: { source, ...listing } },
  gallery: { label: "Gallery", fields: { source, ...listing } },
  chart: { label: "Chart", fields: { title, source, ...plot } },
  search: { label: "Search box", fields: { label, source } },
  select: {
    label: "Select",
    fields: { label, source, options: { kind: "options", label: "Options", required: true } },
  },
};

export const TAB: Shape & { fields: FieldsOf<Tab> } = {
  label: "Tab",
  fields: { label: { ...label, required: true }, components },
};

/** A word of the grammar, as people type it. */
export const keyword = (typed: unknown): string =>
  typeof typed === "string" ? typed.trim().toLowerCase() : "";

/** The table's own entry for a name that a user wrote, which could be `constructor`. */
export const entryOf = <T>(table: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export const blockType = (typed: unknown): string => keyword(typed).replace(/^custom[ _-]?ui$/, "ui");
export const blockShape = (typed: unknown): Shape | undefined => entryOf<Shape>(BLOCKS, blockType(typed));

export const isDate = (by: string): boolean => ["day", "month", "year"].includes(by);

/** What a chart is grouped by when it does not say. */
export const usualGroup = (chart: unknown): Plot["by"] =>
  ["line", "timeline"].includes(keyword(chart)) ? "month" : "type";
