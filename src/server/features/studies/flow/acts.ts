import { z } from "zod";
import { LIMITS } from "../../../../shared/limits.ts";
import { isStatePath, stateProblem } from "../../../../shared/studies/state.ts";
import type { Component, Json, State } from "../../../../shared/studies/study.ts";
import { notFound, Refusal } from "../../../platform/errors.ts";
import type { Services } from "../../services.ts";
import { placeOf } from "../places.ts";
import { contentsOf } from "../workspace/workspaces.ts";
import type { StudyChange } from "./change.ts";
import { settle } from "./clock.ts";
import { PAUSE_MS, skipAhead } from "./deadlines.ts";
import { endWait, joinQueue, moveAfter, waitingIn } from "./matchmaking.ts";
import { applySetState, follow, followOrHold, goTo, isMove } from "./navigation.ts";
import { currentStep, stepBack, stepOn } from "./paged.ts";
import { own, type Session } from "./session.ts";

const nestsWithin = (value: unknown, room: number): boolean =>
  typeof value !== "object" ||
  value === null ||
  (room > 0 && Object.values(value).every((each) => nestsWithin(each, room - 1)));

const Data = z
  .record(z.string(), z.unknown())
  .refine(
    (data) => nestsWithin(data, LIMITS.study.dataDepth),
    `must nest at most ${LIMITS.study.dataDepth} deep`,
  )
  .transform((data) => data as State);
const on = { componentId: z.string() };

export const Act = z.discriminatedUnion("type", [
  z.object({ type: z.literal("draft") }).describe("Only saves the drafts."),
  z.object({ type: z.literal("sent") }).describe("Once time is up, says that no more input is to come."),
  z.object({ type: z.literal("click"), ...on, buttonId: z.string() }),
  z.object({ type: z.literal("skip") }).describe("In a preview or simulation, ends the next wait now."),
  z.object({ type: z.literal("continue") }).describe("Tries a held move again."),
  z
    .object({ type: z.literal("step"), ...on, back: z.boolean().default(false) })
    .describe("In a paged survey."),
  z.object({ type: z.literal("cancel"), ...on }).describe("Stops waiting for a match."),
  z
    .object({ type: z.literal("rejoin"), ...on })
    .describe("Waits again, where nothing else would move them on."),
  z.object({ type: z.literal("set_state"), ...on, updates: Data }).describe("From an HTML embed."),
  z.object({ type: z.literal("done"), ...on }).describe("From an HTML embed."),
  z
    .object({ type: z.literal("event"), ...on, hook: z.string().min(1).max(200), data: Data.optional() })
    .describe("A hook that only the browser can observe, or an HTML embed's own event."),
]);
type Act = z.output<typeof Act>;

export const Submission = z.object({
  id: z.string().min(1).max(64).describe("A repeat of an act's id does nothing."),
  visit: z.number().int().describe("From the view. An act on a page that has since been left does nothing."),
  at: z.number().int().min(0).max(4e12).optional().describe("The browser's clock, in milliseconds."),
  drafts: z
    .array(z.object({ ...on, step: z.number().int().optional(), values: Data }))
    .default([])
    .describe("The surveys' answers as they stand, saved before the act. A paged survey's names its step."),
  act: Act,
});
type Submission = z.output<typeof Submission>;

function saveDrafts(session: Session, drafts: Submission["drafts"]): void {
  for (const { componentId, step, values } of drafts) {
    // The state may have hidden a survey since the draft was typed.
    const component = session.page.components.find(({ id }) => id === componentId);
    if (component?.type !== "survey" && component?.type !== "paged_survey") notFound("survey");
    const current =
      component.type === "survey" ? { survey: component.props } : currentStep(session, component);
    if ("trail" in current && step !== current.trail.length) continue;
    const known = Object.entries(values).filter(([key]) => current.survey.items.some(({ id }) => id === key));
    session.part(component).draft = Object.fromEntries(known);
  }
}

/** The type that a hook which the browser reports is logged under by default. */
function eventType({ type }: Component, hook: string): string | undefined {
  if (type === "html") return hook;
  if (type === "live-workspace") return hook === "onEdit" ? "workspace_edit" : undefined;
  if (type === "media")
    return /^on(Play|Pause|Seek|Complete|Error)$/.test(hook) ? `media_${hook.toLowerCase()}` : undefined;
  return type === "chat" && /^on(MessageReceive|Typing\w+)$/.test(hook) ? "chat_event" : undefined;
}

type Report = Extract<Act, { type: "event" }>;

/** An event may arrive just after the server has moved its sender on, and still belongs in the data. */
function sourceOf(
  session: Session,
  visit: number,
  { componentId }: Report,
): { component: Component; pageId: string } | undefined {
  const { number, previousPageId } = session.visit;
  const pageId = visit === number ? session.row.pageId : visit === number - 1 ? previousPageId : undefined;
  if (pageId === undefined) return undefined;
  const component = own(session.study.pages, pageId)?.components.find(({ id }) => id === componentId);
  return { component: component ?? notFound("part of the page"), pageId };
}

/** The browser says only that a workspace was saved. What it holds is the server's to say, before the transaction. */
export async function addWorkspaceData(
  { rooms }: Pick<Services, "rooms">,
  session: Session,
  { visit, act }: Submission,
): Promise<void> {
  if (act.type !== "event") return;
  const { component, pageId } = sourceOf(session, visit, act) ?? {};
  if (component?.type !== "live-workspace") return;
  const { id, groupId } = placeOf(session, component, pageId);
  const contents =
    component.events.onEdit && (await rooms.settled(id, ({ state }) => contentsOf(state.doc, component)));
  act.data = { groupId, ...contents };
}

function logEvent(session: Session, visit: number, report: Report): void {
  const source = sourceOf(session, visit, report);
  if (!source) return;
  const { component, pageId } = source;
  const { hook, data } = report;
  const type = eventType(component, hook) ?? notFound("hook");
  const always = component.type === "html";
  const named = always && hook === "onLoad" ? { event: hook } : undefined;
  session.emit(component, hook, type, { ...named, ...data }, { always, pageId });
  if (component.type === "live-workspace") session.log(type, { groupId: data?.groupId ?? null });
  session.checkRoom();
}

function setState(session: Session, html: Component<"html">, given: State): void {
  const allowed = Object.entries<Json>(given).filter(
    ([key]) => html.props.write.includes(key) && isStatePath(key),
  );
  for (const [key, value] of allowed) {
    const problem = stateProblem(session.study, key, value);
    if (problem) throw new Refusal("invalid", `${key}: ${problem}`);
    session.set(key, value);
  }
  if (allowed.length === 0) return;
  session.emit(
    html,
    "onState",
    "onState",
    { event: "onState", updates: Object.fromEntries(allowed) },
    { always: true },
  );
  session.checkRoom();
}

async function perform(
  change: StudyChange,
  session: Session,
  act: Exclude<Act, { type: "event" }>,
): Promise<void> {
  const { held, leaving } = session.visit;
  if (act.type === "set_state")
    return setState(session, session.require("html", act.componentId), act.updates);
  if (act.type === "skip") return session.row.cohort === "" ? notFound("act") : skipAhead(session);
  if (act.type === "sent" && leaving?.forced)
    leaving.at = Math.min(leaving.at, Date.now() + PAUSE_MS.expired);
  // Once time is up, the timer alone says where they go.
  if (act.type === "draft" || act.type === "sent" || leaving?.forced) return;
  if (act.type === "continue") return held && followOrHold(change, session, held);
  if (act.type === "click") {
    const row = session.require("buttons", act.componentId);
    const button = row.props.buttons.find(({ id }) => id === act.buttonId) ?? notFound("button");
    const source = { ...row, events: { ...row.events, ...button.events } };
    session.emit(source, "onClick", "button_click", { button_id: button.id, label: button.text });
    await follow(change, session, button.action);
  } else if (act.type === "step") {
    const paged = session.require("paged_survey", act.componentId);
    if (act.back) return stepBack(session, paged);
    const { finished, target } = stepOn(session, paged);
    const action = target === undefined ? paged.props.completeAction : goTo(target);
    if (finished && action) await followOrHold(change, session, action);
  } else if (act.type === "done") {
    const html = session.require("html", act.componentId);
    Object.assign(session.part(html), { done: true, missing: false });
    session.emit(html, "onDone", "onDone", { event: "onDone" }, { always: true });
    applySetState(session, html.props.action);
    if (isMove(html.props.action)) await followOrHold(change, session, html.props.action);
  } else {
    const pool = session.require("matchmaking", act.componentId);
    const { match = "waiting" } = session.part(pool);
    if (act.type === "cancel" && waitingIn(session) === pool)
      await endWait(change, session, pool, "cancelled");
    const stuck = match !== "matched" && !waitingIn(session) && !moveAfter(session, pool, match);
    if (act.type === "rejoin" && stuck) await joinQueue(change, session, pool);
  }
}

/** Does what a participant did, exactly once, if they are still on the page where they did it. */
export async function submit(change: StudyChange, session: Session, submission: Submission): Promise<void> {
  const { id, visit, at, drafts, act } = submission;
  if (!session.isNew(id)) return;
  const isCurrent = (): boolean => visit === session.visit.number && !session.ended;
  // Before the clock, so that answers which arrive as time runs out are among those kept.
  if (isCurrent()) saveDrafts(session, drafts);
  await settle(change, session, true);
  session.actedAt = at;
  if (act.type === "event") logEvent(session, visit, act);
  else if (isCurrent()) await perform(change, session, act);
  session.actedAt = undefined;
  await settle(change, session, true);
}
