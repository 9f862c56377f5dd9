import type { GroupBy, LibrarySort } from "../library.ts";

/** A block's YAML before it is checked. Every scalar is text, so `query: 2026` needs no quotes. */
export type Value = string | Value[] | Fields;
export interface Fields {
  [name: string]: Value | undefined;
}

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export type Measure = "count" | "size";

export interface Listing {
  sort?: LibrarySort;
  limit: number;
}

export interface Plot {
  chart: "bar" | "line" | "pie" | "timeline";
  by: GroupBy;
  measure: Measure;
}

/** Without a `bucketId`, a block searches the drive of its page. */
interface Searching {
  title?: string;
  bucketId?: string;
}

export type Block =
  | ({ type: "query"; query: string; view: "grid" | "list" | "table" } & Searching & Listing)
  | ({ type: "graph"; query: string } & Searching & Plot)
  | { type: "note"; title?: string; text: string; tone: "info" | "tip" | "warning" }
  | { type: "media"; fileId: string; caption?: string }
  | { type: "embed"; pageId: string }
  | ({ type: "ui"; queries: Record<string, string>; components: Component[] } & Searching);

export interface Tab {
  label: string;
  components: Component[];
}

/** A `source` names one of its block's `queries`. */
export type Component =
  | { type: "layout"; direction: "row" | "column"; components: Component[] }
  | { type: "tabs"; tabs: Tab[] }
  | { type: "heading"; text: string }
  | { type: "text"; text: string }
  | { type: "stat"; label?: string; source: string; measure: Measure }
  | ({ type: "table"; source: string } & Listing)
  | ({ type: "gallery"; source: string } & Listing)
  | ({ type: "chart"; title?: string; source: string } & Plot)
  | { type: "search"; label?: string; source: string }
  | { type: "select"; label?: string; source: string; options: string[] };

export type BlockOf<T extends Block["type"]> = Extract<Block, { type: T }>;
export type ComponentOf<T extends Component["type"]> = Extract<Component, { type: T }>;

/** Why a block cannot be read. The message starts with the place. */
export class BlockError extends Error {}
