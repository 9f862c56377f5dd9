import { inspectExpression } from "../expressions.ts";
import { isStatePath, STATE_ROOT } from "../state.ts";
import type { Action, Assignment, AssignmentType, Avatar, Item } from "../study.ts";
import type { ActionShape } from "./common-shapes.ts";
import { type At, quote, type Report, suggestion } from "./problems.ts";
import type { Infer } from "./shapes.ts";
import type { WrittenPool } from "./study-shape.ts";

/** What compiling one page needs to know of the study, and what it notes for the checks of the whole. */
export interface Scope {
  report: Report;
  pageIds: ReadonlySet<string>;
  agentIds: ReadonlySet<string>;
  pools: ReadonlyMap<string, WrittenPool>;
  readHtml(path: string): string;
  /** Nobody leaves an end page, so a wrong target there does no harm. */
  isEnd: boolean;
  /** The pages that this one leads to. */
  targets: Set<string>;
  /** The types of this page's actions. */
  moves: Set<Action["type"]>;
  /** Of the whole study: the items that write state, and the paths that conditions are assigned to. */
  answers: { item: Item; at: At }[];
  assigned: Set<string>;
}

export const GROUP_KEYS = ["group_id", "chat_group_id"];

export function target<T extends string | undefined>(id: T, at: At, scope: Scope): T {
  if (!id) return id;
  if (scope.pageIds.has(id)) scope.targets.add(id);
  else {
    const message = `There is no page ${quote(id)}.${suggestion(id, scope.pageIds)}`;
    scope.report[scope.isEnd ? "warn" : "error"](at, message);
  }
  return id;
}

export function condition(owner: { when?: string }, report: Report): string | undefined {
  if (!owner.when?.trim()) return undefined;
  const at: At = [owner, "when"];
  const { error, bare } = inspectExpression(owner.when);
  if (error) report.error(at, `This condition cannot be read. ${error}`);
  for (const text of bare) {
    if (text.startsWith("=")) report.error(at, "Compare with == or !=.");
    else if (new RegExp(`^${STATE_ROOT}\\.`).test(text))
      report.warn(at, `This compares with the text ${quote(text)}. For its value, put it in parentheses.`);
    else if (text === "null" || /[<>=]|^['"]/.test(text))
      report.warn(at, `This compares with the text ${quote(text)}. If that is meant, put it in quotes.`);
  }
  return owner.when;
}

/** A place that state is written to. What a participant supplies must not say which group they are in. */
export function statePath(path: string, at: At, report: Report, from: "participant" | "study"): void {
  if (!isStatePath(path))
    report.error(
      at,
      `${quote(path)} cannot name a place in session_state. Use names joined by dots, without $.`,
    );
  else if (GROUP_KEYS.includes(path.split(".")[0] ?? ""))
    report[from === "participant" ? "error" : "warn"](
      at,
      `Only matchmaking sets ${quote(path)}. Choose another name.`,
    );
}

export function address<T extends string | undefined>(url: T, at: At, report: Report): T {
  if (!url) return url;
  // Browsers read a backslash as a slash and skip tabs, so only the parsed address tells where it leads.
  const own = "https://own.invalid";
  const isOwn = url.startsWith("/") && URL.canParse(url, own) && new URL(url, own).origin === own;
  if (!isOwn && !(/^\s*https?:\/\//i.test(url) && URL.canParse(url)))
    report.error(
      at,
      `${quote(url)} must start with https:// or http://, or with / for a path on this server.`,
    );
  return url;
}

/** Media may also be written out in the study, or named without a scheme. */
export function mediaAddress<T extends string | undefined>(url: T, at: At, report: Report): T {
  if (!url || /^(data:|\/\/\w)/i.test(url)) return url;
  if (url.startsWith("/") || URL.canParse(url)) return address(url, at, report);
  report.warn(
    at,
    `${quote(url)} will not load: start it with https://, or with / for a path on this server.`,
  );
  return url;
}

export function avatar(written: Avatar | undefined, report: Report): Avatar | undefined {
  if (written) mediaAddress(written.image, [written, "image"], report);
  return written;
}

export function requireUnique<K extends string>(
  entries: Record<K, string>[],
  key: K,
  what: string,
  report: Report,
): void {
  const seen = new Set<string>();
  for (const entry of entries) {
    if (seen.has(entry[key]))
      report.error([entry, key], `Another ${what} is called ${quote(entry[key])} too.`);
    seen.add(entry[key]);
  }
}

/** Gives a function that hands out ids, numbering any that is taken. */
export function distinctIds(report: Report): (id: string, at?: At) => string {
  const counts = new Map<string, number>();
  return (id, at) => {
    let free = id;
    while (counts.has(free)) {
      const count = (counts.get(id) ?? 1) + 1;
      counts.set(id, count);
      free = `${id}-${count}`;
    }
    counts.set(free, 1);
    if (at && free !== id) report.warn(at, `The id ${quote(id)} is taken, so this one is ${quote(free)}.`);
    return free;
  };
}

export const assignment = (
  assignmentType: AssignmentType = "random",
  conditions: string[] = [],
): Assignment => ({
  assignmentType,
  conditions: conditions.length > 0 ? conditions : ["control", "treatment"],
});

export function randomize(
  written: { assignmentType: AssignmentType; conditions?: string[]; stateKey: string },
  scope: Scope,
): Assignment & { stateKey: string } {
  statePath(written.stateKey, [written, "stateKey"], scope.report, "study");
  scope.assigned.add(written.stateKey);
  return { ...assignment(written.assignmentType, written.conditions), stateKey: written.stateKey };
}

export function action(written: Infer<typeof ActionShape>, scope: Scope, setsState: boolean): Action {
  const { report } = scope;
  const { type, branches = [], setState } = written;
  const compiled: Action = {
    type,
    skipValidation: written.skipValidation ?? written.skip_validation ?? false,
  };
  scope.moves.add(type);
  if (setState && !setsState) report.warn([written, "setState"], "Only a timer or HTML applies setState.");
  else if (setState) {
    for (const path of Object.keys(setState)) statePath(path, [setState, path], report, "study");
    compiled.setState = setState;
  }
  if (type !== "go_to") {
    if (written.target || branches.length > 0)
      report.warn([written, "type"], `${quote(type)} ignores target and branches. Use go_to to follow them.`);
  } else if (written.target) {
    compiled.target = target(written.target, [written, "target"], scope);
    if (branches.length > 0)
      report.warn([written, "branches"], "These are ignored, since there is a target.");
  } else if (branches.length > 0) {
    compiled.branches = branches.map((branch) => ({
      when: condition(branch, report),
      target: target(branch.target, [branch, "target"], scope),
    }));
    const last = compiled.branches.findIndex(({ when }) => when === undefined);
    if (last >= 0 && last < branches.length - 1)
      report.warn([branches, last + 1], "This is never taken, since a branch before it has no condition.");
  } else if (!compiled.setState) report.warn([written], "This action has no target, so it leads nowhere.");
  return compiled;
}
