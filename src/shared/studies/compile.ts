import { LIMITS } from "../limits.ts";
import { normalizeText } from "../text.ts";
import { agent } from "./format/agents.ts";
import { check } from "./format/check.ts";
import { declaredState } from "./format/declared-state.ts";
import { checkHtmlSize, notAttached } from "./format/html-files.ts";
import { type Part, page, partsOf } from "./format/pages.ts";
import { type Problem, quote, Report, suggestion } from "./format/problems.ts";
import { readYaml } from "./format/read-yaml.ts";
import { requireUnique, type Scope } from "./format/scope.ts";
import { StudyShape, type WrittenPage, type WrittenStudy } from "./format/study-shape.ts";
import { isRecord } from "./state.ts";
import type { State, Study } from "./study.ts";

export type { Problem };

export interface CompileOptions {
  /** The text of the file at a path below the study's folder. What it throws becomes an error at that `src`. */
  readHtml?(path: string): string;
}

export interface Compiled {
  /** Absent if any problem is an error. */
  study?: Study;
  problems: Problem[];
}

/** A study's text as it is stored, and as problems count their offsets. */
export const studyText = (source: string): string => normalizeText(source.replace(/^\uFEFF/, ""));

/** Reads each file once, and keeps what is inlined within the limits. */
function htmlReader({ readHtml }: CompileOptions): Scope["readHtml"] {
  const files = new Map<string, string>();
  let total = 0;
  return (path) => {
    const html = files.get(path) ?? readHtml?.(path);
    if (html === undefined) throw notAttached(path);
    if (!files.has(path)) checkHtmlSize(path, new TextEncoder().encode(html).length);
    files.set(path, html);
    total += html.length;
    if (total > LIMITS.studyFile.expandedChars)
      throw new Error("With its HTML written out, this study is too large.");
    return html;
  };
}

/** A repeated id takes the place of the earlier page. */
function pagesById(
  { pages }: WrittenStudy,
  report: Report,
): Map<string, { written: WrittenPage; parts: Part[] }> {
  const byId = new Map<string, { written: WrittenPage; parts: Part[] }>();
  for (const written of pages) {
    if (byId.has(written.id))
      report.warn([written, "id"], `This replaces the earlier page called ${quote(written.id)}.`);
    byId.set(written.id, { written, parts: partsOf(written, report) });
  }
  return byId;
}

function checkRoutes(
  start: string,
  routes: Map<string, { written: WrittenPage; scope: Scope }>,
  report: Report,
): void {
  const reached = new Set([start]);
  for (const id of reached) {
    const { targets = [], isEnd } = routes.get(id)?.scope ?? {};
    if (!isEnd) for (const next of targets) reached.add(next);
  }
  for (const [id, { written, scope }] of routes) {
    if (!reached.has(id)) report.warn([written, "id"], `Nothing leads to the page ${quote(id)}.`);
    const leaves =
      scope.moves.has("end") || scope.moves.has("next") || [...scope.targets].some((to) => to !== id);
    if (!written.end && !leaves)
      report.warn([written, "id"], `The page ${quote(id)} is a dead end. Add a button, or end: true.`);
  }
}

function build(written: WrittenStudy, options: CompileOptions, report: Report): Study | undefined {
  const byId = pagesById(written, report);
  const ids = [...byId.keys()];
  if (ids.length === 0) report.error([written, "pages"], "A study needs at least one page.");
  if (report.failed) return undefined;
  requireUnique(written.agents, "id", "agent", report);
  requireUnique(written.matchmaking, "id", "pool", report);
  const initialPageId = written.initialPageId || (ids[0] ?? "");
  if (!byId.has(initialPageId))
    report.error(
      [written, "initialPageId"],
      `There is no page ${quote(initialPageId)}.${suggestion(initialPageId, ids)}`,
    );

  const shared = {
    report,
    pageIds: new Set(ids),
    agentIds: new Set(written.agents.map(({ id }) => id)),
    pools: new Map(written.matchmaking.map((pool) => [pool.id, pool])),
    readHtml: htmlReader(options),
    answers: [],
    assigned: new Set<string>(),
  };
  const routes = new Map<string, { written: WrittenPage; scope: Scope }>();
  const pages = [...byId].map(([id, entry], index) => {
    const scope: Scope = { ...shared, isEnd: entry.written.end, targets: new Set(), moves: new Set() };
    routes.set(id, { written: entry.written, scope });
    return [id, page(entry.written, entry.parts, ids[index + 1], scope)] as const;
  });
  const agents = written.agents.map((one) => agent(one, report));
  // A mistyped target would also show as a dead end and a page that nothing leads to.
  if (!report.failed) checkRoutes(initialPageId, routes, report);
  return {
    schema_version: written.schema_version,
    initialPageId,
    pages: Object.fromEntries(pages),
    agents,
    matchmaking: written.matchmaking as State[],
    allowRetake: written.allowRetake,
    requireAuth: written.requireAuth,
    session_state: declaredState(written, shared),
  };
}

/** Lints a study's YAML and compiles it: the one reading of the format, for the CLI, the server and the editor. */
export function compileStudy(source: string, options: CompileOptions = {}): Compiled {
  const text = studyText(source);
  const report = new Report(text);
  const json = readYaml(text, report);
  let study: Study | undefined;
  if (isRecord(json)) {
    const written = check(StudyShape, json, [json], report);
    if (!report.failed) study = build(written, options, report);
  } else if (json !== undefined)
    report.add("error", [0, text.length], "A study is a map with a list of pages.");
  // Through JSON, so that it is exactly what the server will read back.
  return {
    study: report.failed ? undefined : JSON.parse(JSON.stringify(study)),
    problems: report.problems(),
  };
}
