import type { Component, ComponentType, StudyPage } from "../study.ts";
import { check } from "./check.ts";
import { PROPS, type WrittenComponent } from "./component-shapes.ts";
import { component } from "./components.ts";
import { type At, quote, type Report } from "./problems.ts";
import { address, distinctIds, randomize, type Scope } from "./scope.ts";
import type { Shape } from "./shapes.ts";
import type { WrittenPage } from "./study-shape.ts";

export interface Part {
  written: WrittenComponent;
  id: string;
  at: At;
}

const NEEDS_A_SESSION = new Set<ComponentType>([
  "survey",
  "paged_survey",
  "buttons",
  "timer",
  "matchmaking",
  "randomization",
]);

/** A page's components, with its shorthands written out. */
export function partsOf(page: WrittenPage, report: Report): Part[] {
  const parts: Part[] = [];
  const add = (written: WrittenComponent, id: string, at: At): void => {
    const place = { span: report.spanOf(at), entries: new Map() };
    for (const made of [written, written.props]) if (!report.places.has(made)) report.places.set(made, place);
    parts.push({ written, id: written.id ?? id, at });
  };
  const { id, text, buttons, components = [], componentType: type, props } = page;
  if (text !== undefined) add({ type: "text", props: { text } }, `${id}_text`, [page, "text"]);
  const [key, ...others] = (["survey", "survey_items", "surveyItems"] as const).filter((one) => page[one]);
  if (key) {
    const source = key === "survey" ? key : "survey_items";
    add({ type: "survey", props: { definition: page[key], source } }, `${id}_survey`, [page, key]);
    for (const other of others) report.warn([page, other], `This is ignored, since there is ${quote(key)}.`);
  }
  if (buttons) add({ type: "buttons", props: { buttons } }, `${id}_buttons`, [page, "buttons"]);
  for (const [index, entry] of components.entries()) {
    const written: WrittenComponent =
      typeof entry === "string"
        ? { type: "text", props: { text: entry } }
        : Array.isArray(entry)
          ? { type: "buttons", props: { buttons: entry } }
          : entry;
    add(written, `${written.type}-${index}`, [components, index]);
  }
  if (type) {
    const given = props ?? {};
    if (!props)
      report.places.set(given, { span: report.spanOf([page, "componentType"]), entries: new Map() });
    const checked = check(PROPS[type] as Shape, given, [page, "props"], report);
    add({ type, props: checked } as WrittenComponent, `${type}-${components.length}`, [
      page,
      "componentType",
    ]);
  } else if (props) report.warn([page, "props"], "A page's props are ignored without componentType.");
  return parts;
}

/** Every agent that a page names answers there, so a chat for each condition would mix the conditions. */
function checkHiddenAgents(parts: Part[], report: Report): void {
  const chats = parts.flatMap(({ written }) => (written.type === "chat" ? written : []));
  const named = new Map<string, number>();
  for (const id of chats.flatMap(({ props }) => [...new Set(props.agents)]))
    named.set(id, (named.get(id) ?? 0) + 1);
  for (const chat of chats)
    if (chat.when && chat.props.agents.some((id) => named.get(id) !== chats.length))
      report.warn(
        [chat, "when"],
        "This chat's agents answer on this page even while it is hidden. Give each condition its own page, or one agent prompts.",
      );
}

/** Notes in `scope` where the page leads. */
export function page(written: WrittenPage, parts: Part[], next: string | undefined, scope: Scope): StudyPage {
  const { report } = scope;
  const { id, end } = written;
  const distinct = distinctIds(report);
  const components = parts.map((part): Component => {
    if (end && NEEDS_A_SESSION.has(part.written.type))
      report.warn(
        part.at,
        `The study is over on an end page, so ${quote(part.written.type)} does nothing here.`,
      );
    return component(part.written, distinct(part.id, part.at), id, scope);
  });
  checkHiddenAgents(parts, report);
  const isHeld = components.some((one) => one.type === "buttons" && one.props.buttons.length > 0);
  if (!isHeld && components.some((one) => one.type === "matchmaking" && !one.props.onMatchTarget))
    scope.moves.add("next");
  if (next !== undefined && scope.moves.has("next")) scope.targets.add(next);
  return {
    id,
    next,
    layout: written.layout ?? "inline",
    components,
    onEnter: (written.onEnter ?? []).map((entry) => ({ ...randomize(entry, scope), scope: entry.scope })),
    end,
    endRedirectUrl: address(written.endRedirectUrl?.trim() || undefined, [written, "endRedirectUrl"], report),
  };
}
