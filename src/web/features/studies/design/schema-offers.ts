import { isMap, isScalar, isSeq, parseDocument, type YAMLMap } from "yaml";
import { PROPS } from "../../../../shared/studies/format/component-shapes.ts";
import { type Shape, shapeOfKey, tagOf } from "../../../../shared/studies/format/shapes.ts";
import { StudyShape } from "../../../../shared/studies/format/study-shape.ts";

interface Offer {
  label: string;
  description?: string | undefined;
}

/** Stands where the caret is, so that a half-typed line parses as what it is about to become. */
const MARK = "caret0here";
const NAMES_A_PAGE = new Set(["target", "timeoutTarget", "onMatchTarget", "initialPageId"]);

interface Spot {
  /** What may stand there: the maps that a key could be of, or the shapes of a value. */
  shapes: Shape[];
  /** For a key, the map that it is in. For a value, the key above it. */
  map?: YAMLMap;
  key?: string;
}

const optionsOf = (shapes: Shape[]): Shape[] => shapes.flatMap((shape) => shape.anyOf ?? shape);

function mapsFor(shapes: Shape[], map: YAMLMap): Shape[] {
  const maps = optionsOf(shapes).filter(({ type }) => type === "object");
  const tagged = maps.filter((option) => tagOf(option) === map.get("type"));
  return maps.length > 1 && tagged.length > 0 ? tagged : maps;
}

function find(node: unknown, shapes: Shape[], above?: string): Spot | undefined {
  if (isScalar(node)) return node.value === MARK ? { shapes, key: above } : undefined;
  if (isSeq(node)) {
    const items = optionsOf(shapes).flatMap((shape) => shape.items ?? []);
    for (const item of node.items) {
      const spot = find(item, items, above);
      if (spot) return spot;
    }
  }
  if (!isMap(node)) return undefined;
  const maps = mapsFor(shapes, node);
  for (const pair of node.items) {
    const key = isScalar(pair.key) ? String(pair.key.value) : "";
    if (key === MARK) return { shapes: maps, map: node };
    const short =
      key === "props" && Object.entries(PROPS).find(([type]) => type === node.get("componentType"));
    const spot = find(
      pair.value,
      short ? [short[1]] : maps.flatMap((map) => shapeOfKey(map, key) ?? []),
      key,
    );
    if (spot) return spot;
  }
  return undefined;
}

function locate(
  text: string,
  from: number,
  to: number,
  mark: string,
): (Spot & { root: unknown }) | undefined {
  const root = parseDocument(text.slice(0, from) + mark + text.slice(to), { uniqueKeys: false }).contents;
  const spot = find(root, [StudyShape]);
  return spot && { ...spot, root };
}

function wordAt(text: string, at: number): { from: number; to: number; before: string } {
  let [from, to] = [at, at];
  while (/[\w-]/.test(text[from - 1] ?? "")) from--;
  while (/[\w-]/.test(text[to] ?? "")) to++;
  return { from, to, before: text.slice(text.lastIndexOf("\n", from - 1) + 1, from) };
}

function idsIn(root: unknown, list: string): Offer[] {
  const entries = isMap(root) ? root.get(list) : undefined;
  const ids = isSeq(entries)
    ? entries.items.map((entry) => (isMap(entry) ? entry.get("id") : undefined))
    : [];
  return ids.flatMap((id) => (id ? { label: String(id) } : []));
}

function valuesFor({ shapes, key = "", root }: Spot & { root: unknown }): Offer[] {
  if (shapes.length === 0) return [];
  if (NAMES_A_PAGE.has(key)) return idsIn(root, "pages");
  if (key === "agents" && shapes[0]?.type === "string") return idsIn(root, "agents");
  if (key === "poolId") return idsIn(root, "matchmaking");
  return optionsOf(shapes).flatMap(({ type, enum: values = [], description }) =>
    (type === "boolean" ? ["true", "false"] : values).map((label) => ({
      label,
      description: values.length === 1 ? description : undefined,
    })),
  );
}

function keysFor({ shapes, map }: Spot): Offer[] {
  return shapes.flatMap(({ properties = {} }) =>
    Object.entries(properties)
      .filter(([key, { deprecated }]) => !deprecated && !map?.has(key))
      .map(([label, { description }]) => ({
        label,
        description: label === "type" && shapes.length > 1 ? "The kind of component." : description,
      })),
  );
}

/** The keys or values that can be typed at an offset, in place of the word that starts at `from`. */
export function offersAt(
  text: string,
  at: number,
): { kind: "key" | "value"; from: number; offers: Offer[] } | undefined {
  const { from, to, before } = wordAt(text, at);
  for (const kind of /^[\s-]*$|[{,]\s*$/.test(before) ? (["key", "value"] as const) : (["value"] as const)) {
    const spot = locate(text, from, to, kind === "key" && text[to] !== ":" ? `${MARK}: ` : MARK);
    const offers = spot ? (spot.map ? keysFor(spot) : valuesFor(spot)) : [];
    const distinct = [...new Map(offers.map((offer) => [offer.label, offer])).values()];
    if (distinct.length > 0) return { kind: spot?.map ? "key" : "value", from, offers: distinct };
  }
  return undefined;
}

/** What the key, or the type of component, at an offset means. */
export function helpAt(text: string, at: number): { from: number; to: number; text: string } | undefined {
  const { from, to } = wordAt(text, at);
  const word = text.slice(from, to);
  const spot = word ? locate(text, from, to, MARK) : undefined;
  if (!spot) return undefined;
  const shapes = spot.map
    ? spot.shapes.flatMap((map) => shapeOfKey(map, word) ?? [])
    : spot.shapes.filter((shape) => shape.enum?.includes(word));
  const [shape] = shapes;
  if (!shape?.description || (word === "type" && shapes.length > 1)) return undefined;
  const usual =
    spot.map && typeof shape.default !== "object" && shape.default !== undefined && shape.default !== "";
  return { from, to, text: `${shape.description}${usual ? ` Default: ${shape.default}` : ""}` };
}
