import type { Json, State, Study } from "./study.ts";

/** The ways to start a reference to state, as a pattern. `user_state` is the older name. */
export const STATE_ROOT = "(?:session|user)_state";

const PLACEHOLDER = new RegExp(String.raw`\{\{${STATE_ROOT}\.([^{}\s]+)\}\}`, "g");
const DECIMAL = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i;
const PATH_DEPTH = 32;

export function isRecord(value: unknown): value is State {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The number that a value is or spells, as a Likert answer does. */
export function asNumber(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && DECIMAL.test(value) ? Number(value) : undefined;
}

/** Whether something may be written there: names joined by dots, without `$`. */
export function isStatePath(path: string): boolean {
  const names = path.split(".");
  return (
    !path.includes("$") &&
    names.length <= PATH_DEPTH &&
    names.every((name) => name !== "" && name !== "__proto__")
  );
}

function own(value: Json | undefined, name: string): Json | undefined {
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, name)) return undefined;
  return (value as State)[name];
}

export function readPath(state: State, path: string): Json | undefined {
  return path.split(".").reduce<Json | undefined>(own, state);
}

/** Changes `state`, replacing whatever on the way is not a map. A path that fails `isStatePath` throws. */
export function writePath(state: State, path: string, value: Json): void {
  if (!isStatePath(path)) throw new RangeError(`“${path}” is not a path in session_state.`);
  const names = path.split(".");
  const last = names.pop() as string;
  let parent = state;
  for (const name of names) {
    const found = own(parent, name);
    const child = isRecord(found) ? found : {};
    parent[name] = child;
    parent = child;
  }
  // A copy, or a later write below this path would change the study that the value came from.
  parent[last] = JSON.parse(JSON.stringify(value));
}

function defaultsOf(schemas: Json | undefined): State {
  const state: State = {};
  for (const [name, schema] of Object.entries(isRecord(schemas) ? schemas : {})) {
    if (!isRecord(schema) || !isStatePath(name)) continue;
    const nested = defaultsOf(schema.properties);
    if (isRecord(schema.default)) writePath(state, name, { ...nested, ...schema.default });
    else if (schema.default !== undefined) writePath(state, name, schema.default);
    else if (Object.keys(nested).length > 0) writePath(state, name, nested);
  }
  return state;
}

/** A new session's state. */
export function defaultState(study: Pick<Study, "session_state">): State {
  return defaultsOf(study.session_state);
}

const TYPES = new Map<Json, [fits: (value: Json) => boolean, problem: string]>([
  ["integer", [(value) => Number.isInteger(asNumber(value)), "Enter a whole number."]],
  ["number", [(value) => asNumber(value) !== undefined, "Enter a number."]],
  ["boolean", [(value) => typeof value === "boolean", "This must be true or false."]],
  ["string", [(value) => typeof value === "string", "This must be text."]],
  ["array", [Array.isArray, "This must be a list."]],
  ["object", [isRecord, "This must be a set of named values."]],
]);

/** `false` where the schema allows no such name. */
function schemaOf(parent: Json | undefined, name: string): Json | undefined {
  if (!isRecord(parent)) return parent === false ? false : undefined;
  return own(parent.properties, name) ?? parent.additionalProperties;
}

export function schemaAt(study: Pick<Study, "session_state">, path: string): Json | undefined {
  return path.split(".").reduce<Json | undefined>(schemaOf, { properties: study.session_state });
}

function valueProblem(schema: Json | undefined, value: Json): string | undefined {
  if (value === null || value === "" || (Array.isArray(value) && value.length === 0)) return undefined;
  if (schema === false) return "This study has no place for this answer.";
  if (!isRecord(schema)) return undefined;

  const types = [schema.type ?? []].flat().flatMap((name) => (TYPES.has(name) ? [TYPES.get(name)] : []));
  if (types.length > 0 && !types.some((type) => type?.[0](value))) return types[0]?.[1];

  const number = asNumber(value);
  const { enum: allowed, minimum, maximum } = schema;
  if (Array.isArray(allowed) && !allowed.some((entry) => entry === value || entry === number)) {
    return "Choose one of the answers offered.";
  }
  if (number !== undefined) {
    if (typeof minimum === "number" && number < minimum) return `Enter ${minimum} or more.`;
    if (typeof maximum === "number" && number > maximum) return `Enter ${maximum} or less.`;
  }
  if (typeof value !== "object") return undefined;
  for (const [name, entry] of Object.entries(value)) {
    const problem = valueProblem(Array.isArray(value) ? schema.items : schemaOf(schema, name), entry);
    if (problem) return problem;
  }
  return undefined;
}

/** Why `session_state` does not allow this value, in words for a participant. Blanks and undeclared names pass. */
export function stateProblem(
  study: Pick<Study, "session_state">,
  path: string,
  value: Json,
): string | undefined {
  return valueProblem(schemaAt(study, path), value);
}

/** Replaces each `{{session_state.path}}` once, so a value is never read as a template. A missing one stays. */
export function fillTemplate(text: string, state: State, escapeValue?: (value: string) => string): string {
  return text.replace(PLACEHOLDER, (placeholder, path: string) => {
    const value = readPath(state, path);
    if (value === undefined) return placeholder;
    return escapeValue ? escapeValue(asText(value)) : asText(value);
  });
}

/** As `String` gives it, except that a map is JSON. */
function asText(value: Json): string {
  if (Array.isArray(value)) return value.map(asText).join(",");
  return isRecord(value) ? JSON.stringify(value) : String(value);
}
