import { asNumber, isRecord } from "../state.ts";
import type { Json, State } from "../study.ts";
import { type At, quote, type Report, suggestion } from "./problems.ts";
import { optionsFor, type Shape, shapeOfKey, tagOf } from "./shapes.ts";

const KINDS = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys and values",
};
const CUSTOM = " Custom components are not supported: write it as an html component.";

const subject = ([, key]: At): string => (typeof key === "string" ? quote(key) : "This");

function notAmong(value: string, names: readonly string[], at: At): string {
  const hint = /^(component|custom)$/i.test(value) ? CUSTOM : suggestion(value, names);
  return `${subject(at)} cannot be ${quote(value)}.${hint || ` Use one of: ${names.join(", ")}.`}`;
}

function wrongKind(shape: Shape, value: Json, at: At, report: Report): undefined {
  const kinds = new Set((shape.anyOf ?? [shape]).map(({ type = "string" }) => KINDS[type]));
  const hint = kinds.has("text") && isRecord(value) ? " Put quotes around text that holds “: ” or “{”." : "";
  report.error(at, `${subject(at)} must be ${[...kinds].join(", or ")}.${hint}`);
}

function checkText(shape: Shape, value: Json, at: At, report: Report): unknown {
  // As it was written, so that the id 007 or the choice 1.50 is not read as a number.
  const written = report.places.get(at[0])?.entries.get(String(at[1]))?.written;
  const given = typeof value === "string" ? value : (written ?? String(value));
  const text = shape.respell?.(given) ?? given;
  if (shape.minLength && !text.trim()) return report.error(at, `${subject(at)} must not be empty.`);
  if (!shape.enum || shape.enum.includes(text)) return text;
  report[shape.fallback ? "warn" : "error"](at, notAmong(given, shape.enum, at));
  return shape.fallback?.();
}

function checkNumber(shape: Shape, value: Json, at: At, report: Report): unknown {
  const number = asNumber(value);
  if (number === undefined || !(shape.type === "integer" ? Number.isInteger : Number.isFinite)(number))
    return wrongKind(shape, value, at, report);
  if (shape.minimum === undefined || number >= shape.minimum) return number;
  return report.error(at, `${subject(at)} must be at least ${shape.minimum}.`);
}

function checkList(items: Shape, values: Json[], report: Report): unknown[] {
  const checked = values.map((value, index) =>
    value === null
      ? report.error([values, index], "This entry is empty.")
      : check(items, value, [values, index], report),
  );
  const place = report.places.get(values);
  if (place) report.places.set(checked, place);
  return checked;
}

function checkMap(shape: Shape, map: State, report: Report): unknown {
  if (shape.additionalProperties === undefined) return map;
  const { properties = {}, required = [] } = shape;
  const checked: Record<string, unknown> = {};
  const given = new Set<string>();
  for (const [written, value] of Object.entries(map)) {
    const key = shape.respell?.(written) ?? written;
    const inner = shapeOfKey(shape, key);
    if (!inner) {
      const offered = Object.keys(properties).filter((known) => !properties[known]?.deprecated);
      const message = `${quote(written)} means nothing here, and is ignored.${suggestion(written, offered)}`;
      report.add("warning", report.spanOf([map, written], "key"), message);
      continue;
    }
    if (value !== null) given.add(key);
    const result = value === null ? inner.blank?.() : check(inner, value, [map, written], report);
    if (result !== undefined) checked[key] = result;
  }
  const place = report.places.get(map);
  if (place) report.places.set(checked, place);
  for (const key of required) if (!given.has(key)) report.error([map], `${quote(key)} is missing here.`);
  for (const [key, inner] of Object.entries(properties)) {
    if (inner.default === undefined || checked[key] !== undefined) continue;
    const standIn = structuredClone(inner.default);
    if (isRecord(standIn) && place) report.places.set(standIn, { span: place.span, entries: new Map() });
    checked[key] = check(inner, standIn, [map, key], report);
  }
  return checked;
}

function byTag(options: Shape[], map: State, report: Report): Shape | undefined {
  const found = options.find((option) => tagOf(option) === map.type);
  if (found) return found;
  if (typeof map.type !== "string") report.error([map, "type"], "“type” is missing here.");
  else
    report.error(
      [map, "type"],
      notAmong(
        map.type,
        options.flatMap((one) => tagOf(one) ?? []),
        [map, "type"],
      ),
    );
  return undefined;
}

/**
 * A copy of `value` with defaults filled in and unknown keys left out, whose parts `report` can still place.
 * It has the shape's type only if no error was reported.
 */
export function check<T>(shape: Shape<T>, value: Json, at: At, report: Report): T {
  const run = (): unknown => {
    if (!shape.type && !shape.anyOf) return value;
    const options = optionsFor(shape, value);
    const [first] = options;
    if (!first) return wrongKind(shape, value, at, report);
    if (Array.isArray(value)) return checkList(first.items ?? {}, value, report);
    if (isRecord(value)) {
      const option = options.length > 1 ? byTag(options, value, report) : first;
      return option && checkMap(option, value, report);
    }
    if (first.type === "string") return checkText(first, value, at, report);
    if (first.type !== "boolean") return checkNumber(first, value, at, report);
    return typeof value === "boolean" ? value : wrongKind(first, value, at, report);
  };
  return run() as T;
}
