import { LIMITS } from "../limits.ts";
import { BlockError, type Fields, type Value } from "./types.ts";

export const TOO_DEEP = `It is nested more than ${LIMITS.blocks.depth} levels deep.`;

/** JSON, or parsed YAML, as a block's fields: numbers become text, and null is a field left out. */
function toValue(json: unknown, depth = 0): Value {
  if (typeof json !== "object" || json === null) return String(json ?? "");
  if (depth >= LIMITS.blocks.depth) throw new BlockError(TOO_DEEP);
  if (Array.isArray(json)) return json.map((item) => toValue(item, depth + 1));
  const given = Object.entries(json).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, toValue(value, depth + 1)]));
}

export const toFields = (json: object): Fields => toValue(json) as Fields;
