import { defaultState, isRecord, isStatePath, readPath, schemaAt, stateProblem } from "../state.ts";
import type { Item, Json, State, Study } from "../study.ts";
import { type At, quote, type Report, suggestion } from "./problems.ts";
import { GROUP_KEYS, type Scope } from "./scope.ts";
import type { WrittenStudy } from "./study-shape.ts";

type Declared = Study["session_state"];

const TYPES = new Map([
  ...["integer", "number", "boolean", "string", "array", "object", "null"].map(
    (type) => [type, type] as const,
  ),
  ["int", "integer"],
  ["float", "number"],
  ["bool", "boolean"],
]);

function fragment(written: Json | undefined, at: At, report: Report): State {
  const { type, ...schema } = isRecord(written) ? written : { type: written };
  const types = [type ?? []].flat().map((name) => {
    const known = name === null ? "null" : TYPES.get(String(name));
    if (!known)
      report.warn(
        at,
        `${quote(String(name))} is no type, so any value passes.${suggestion(String(name), TYPES.keys())}`,
      );
    return known ?? "";
  });
  const result: State = { ...schema } as State;
  if (types.length > 0 && types.every(Boolean)) result.type = types.length === 1 ? (types[0] ?? "") : types;
  if (isRecord(result.properties)) result.properties = fragments(result.properties, report);
  for (const key of ["items", "additionalProperties"])
    if (result[key] && result[key] !== true) result[key] = fragment(result[key], at, report);
  return result;
}

const fragments = (map: State, report: Report): Declared =>
  Object.fromEntries(
    Object.entries(map).map(([name, value]) => [name, fragment(value, [map, name], report)]),
  );

/** Whether the declaration lets a participant give each answer that the item offers. */
function fits(session_state: Declared, { id, answer }: Item): boolean {
  if ("choices" in answer) {
    const values = answer.choices.map(({ value }) => (answer.type === "multi_select" ? [value] : value));
    return values.every((value) => !stateProblem({ session_state }, id, value));
  }
  const schema = schemaAt({ session_state }, id);
  if (!isRecord(schema)) return schema !== false;
  return !stateProblem(
    { session_state: { x: { type: schema.type ?? [] } } },
    "x",
    answer.type === "numeric" ? 1 : "1",
  );
}

function dropDefault(declared: Declared, path: string): void {
  const names = path.split(".");
  for (let length = 1; length <= names.length; length++) {
    const schema = schemaAt({ session_state: declared }, names.slice(0, length).join("."));
    if (!isRecord(schema) || schema.default === undefined) continue;
    // A copy, since an alias may share it.
    const holder: State = { default: structuredClone(schema.default) };
    const inner = ["default", ...names.slice(length)];
    const last = inner.pop() ?? "";
    const parent = inner.length > 0 ? readPath(holder, inner.join(".")) : holder;
    if (isRecord(parent)) delete parent[last];
    if (holder.default === undefined) delete schema.default;
    else schema.default = holder.default;
  }
}

/**
 * The study's `session_state`, without what would break it: a type that refuses an item's own answers, or a
 * default that would pass for a condition already assigned. Nothing in it is an error.
 */
export function declaredState(
  written: WrittenStudy,
  { report, answers, assigned }: Pick<Scope, "report" | "answers" | "assigned">,
): Declared {
  const map = written.session_state ?? written.user_state ?? {};
  if (!isRecord(map)) {
    report.warn([written, "session_state"], "This is ignored: it must be a map from names to types.");
    return {};
  }
  const session_state = fragments(map, report);
  const defaults = defaultState({ session_state });
  for (const { item, at } of answers) {
    if (fits(session_state, item)) continue;
    const [name = ""] = item.id.split(".");
    report.warn(
      at,
      `This item's answers do not fit session_state's ${quote(name)}, so that is not enforced.`,
    );
    const value = readPath(defaults, name);
    session_state[name] = value === undefined ? {} : { default: value };
  }
  for (const path of [...assigned, ...GROUP_KEYS].filter(isStatePath)) {
    if (!readPath(defaults, path)) continue;
    report.warn(
      [map, path.split(".")[0]],
      `${quote(path)} is assigned by the study, so its default is ignored.`,
    );
    dropDefault(session_state, path);
  }
  return session_state;
}
