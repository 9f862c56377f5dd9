import { LIMITS } from "../limits.ts";
import {
  BLOCKS,
  blockType,
  COMPONENTS,
  entryOf,
  type Field,
  isDate,
  keyword,
  type Shape,
  TAB,
  usualGroup,
} from "./grammar.ts";
import { type Block, BlockError, type Fields, isFields, type Value } from "./types.ts";

export const BLOCK_ID = /^[\w-]{1,64}$/;
const HTML = /<\/[a-z]\w*\s*>|<[a-z]\w*\s+[\w-]+\s*=|<(?:script|style|iframe|br|hr)\b/i;

/** What the check of one block has seen so far. */
interface Scope {
  isUi: boolean;
  sources: string[];
  components: number;
}

function fail(place: string, problem: string): never {
  throw new BlockError(place ? `${place}: ${problem}` : problem);
}

const within = (place: string, name: string): string =>
  place ? `${place}.${name.slice(0, 40)}` : name.slice(0, 40);
const quoted = (text: string): string => JSON.stringify(text.slice(0, 40));
const names = (table: object): string => Object.keys(table).join(", ");

function text(value: Value | undefined, place: string, most: number): string {
  if (typeof value !== "string") fail(place, "must be text. Put quotes around text that starts with [ or {.");
  if (value.length > most) fail(place, `holds at most ${most.toLocaleString("en")} characters.`);
  return value.trim();
}

function list<T>(value: Value, place: string, check: (item: Value, place: string) => T): T[] {
  if (!Array.isArray(value)) fail(place, "must be a list.");
  if (value.length === 0) fail(place, "needs at least one item.");
  if (value.length > LIMITS.blocks.components)
    fail(place, `holds at most ${LIMITS.blocks.components} items.`);
  return value.map((item, index) => check(item, `${place}[${index}]`));
}

function checkQueries(value: Value, place: string): Record<string, string> {
  if (!isFields(value)) fail(place, "must give each search a name, as in `photos: photos from 2026`.");
  const entries = Object.entries(value);
  if (entries.length > LIMITS.blocks.queries) fail(place, `holds at most ${LIMITS.blocks.queries} searches.`);
  return Object.fromEntries(
    entries.map(([name, query]) => [name, text(query, within(place, name), LIMITS.search.queryChars)]),
  );
}

function checkComponent(value: Value, place: string, scope: Scope): object {
  if (++scope.components > LIMITS.blocks.components)
    fail(place, `a Custom UI holds at most ${LIMITS.blocks.components} components.`);
  if (!isFields(value)) fail(place, `must be a component, with a type: ${names(COMPONENTS)}.`);
  const { type, ...fields } = value;
  return checkTyped(COMPONENTS, keyword(type), fields, place, scope);
}

function checkField(field: Field, value: Value, place: string, scope: Scope): unknown {
  switch (field.kind) {
    case "line":
    case "markdown": {
      const words = text(value, place, field.kind === "line" ? LIMITS.blocks.lineChars : LIMITS.blocks.chars);
      if (scope.isUi && HTML.test(words)) fail(place, "a Custom UI holds no HTML. Use its components.");
      return words;
    }
    case "search":
      return text(value, place, LIMITS.search.queryChars);
    case "bucket":
    case "page":
    case "file": {
      const id = text(value, place, LIMITS.blocks.lineChars);
      return /^\w{1,64}$/.test(id) ? id : fail(place, `${quoted(id)} is not an id.`);
    }
    case "source": {
      const typed = text(value, place, LIMITS.blocks.lineChars);
      const known = scope.sources.join(", ") || "none yet";
      return (
        scope.sources.find((name) => name.trim() === typed) ??
        fail(place, `${quoted(typed)} is not a name under queries (${known}).`)
      );
    }
    case "choice": {
      const word = keyword(text(value, place, LIMITS.blocks.lineChars));
      if (entryOf(field.options, word)) return word;
      return (
        entryOf(field.synonyms ?? {}, word) ??
        fail(place, `${quoted(word)} is not one of ${names(field.options)}.`)
      );
    }
    case "count": {
      const count = Number(text(value, place, LIMITS.blocks.lineChars));
      const { most } = LIMITS.blocks.files;
      if (Number.isInteger(count) && count >= 1 && count <= most) return count;
      return fail(place, `must be a whole number from 1 to ${most}.`);
    }
    case "options":
      return list(value, place, (item, at) => text(item, at, LIMITS.blocks.lineChars)).filter(Boolean);
    case "queries": {
      const queries = checkQueries(value, place);
      scope.sources = Object.keys(queries);
      return queries;
    }
    case "components":
      return list(value, place, (item, at) => checkComponent(item, at, scope));
    case "tabs":
      return list(value, place, (item, at) =>
        isFields(item) ? checkShape(TAB, item, at, scope) : fail(at, `must have ${names(TAB.fields)}.`),
      );
  }
}

function fallbackOf(field: Field): unknown {
  if (field.kind === "search") return "";
  if (field.kind === "queries") return {};
  return "fallback" in field ? field.fallback : undefined;
}

function checkShape(shape: Shape, given: Fields, place: string, scope: Scope): Record<string, unknown> {
  const unknown = Object.keys(given).find((name) => !entryOf(shape.fields, name));
  if (unknown !== undefined)
    fail(within(place, unknown), `no such field. Here there are ${names(shape.fields)}.`);
  const checked: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(shape.fields)) {
    const value = given[name] ?? "";
    const isBlank = typeof value === "string" && !value.trim();
    if (isBlank && field.required) fail(within(place, name), "must be filled in.");
    checked[name] = isBlank ? fallbackOf(field) : checkField(field, value, within(place, name), scope);
  }
  if (shape.fields.by) checked.by ??= usualGroup(checked.chart);
  if (checked.chart === "timeline" && !isDate(String(checked.by)))
    fail(within(place, "by"), "a timeline is grouped by day, month or year.");
  return checked;
}

function checkTyped(
  shapes: Record<string, Shape>,
  type: string,
  fields: Fields,
  place: string,
  scope: Scope,
): object {
  const shape =
    entryOf(shapes, type) ??
    fail(within(place, "type"), `${type ? `${quoted(type)} is not` : "must be"} one of ${names(shapes)}.`);
  return { type, ...checkShape(shape, fields, place, scope) };
}

/** The block that these fields describe, with its defaults filled in. Throws a `BlockError`. */
export function checkBlock({ id, type: typed, ...fields }: Fields): Block {
  if (id && (typeof id !== "string" || !BLOCK_ID.test(id)))
    fail("id", "holds up to 64 letters, digits, dashes and underscores.");
  const type = blockType(typed);
  // The grammar's tables are typed against `Block`, field by field.
  return checkTyped(BLOCKS, type, fields, "", { isUi: type === "ui", sources: [], components: 0 }) as Block;
}
