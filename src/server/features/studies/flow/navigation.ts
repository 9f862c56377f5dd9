import { stateProblem } from "../../../../shared/studies/state.ts";
import type { Action } from "../../../../shared/studies/study.ts";
import { isSound, readAnswers, routeOf } from "./answers.ts";
import { lacksGroup, randomize } from "./assignment.ts";
import type { StudyChange } from "./change.ts";
import { submitUnfinished } from "./paged.ts";
import { own, type Session } from "./session.ts";

export const goTo = (target: string): Action => ({ type: "go_to", target, skipValidation: false });

/** False for an action that only sets state, which must leave the page and its surveys alone. */
export const isMove = (action: Action | undefined): action is Action =>
  !!action && (action.type !== "go_to" || action.target !== undefined || action.branches !== undefined);

export function applySetState(session: Session, action: Action | undefined): void {
  for (const [path, value] of Object.entries(action?.setState ?? {}))
    session.set(path, structuredClone(value));
}

export async function leaveQueue({ db }: StudyChange, session: Session): Promise<void> {
  if (session.visit.parts.some(([, part]) => part.match === "waiting"))
    await db.deleteFrom("studyQueue").where("sessionId", "=", session.id).execute();
}

/** Moves a session to a page; with none, completes it where it is. */
export async function enterPage(
  change: StudyChange,
  session: Session,
  pageId: string | undefined,
): Promise<void> {
  const { row, visit } = session;
  const page = pageId === undefined ? undefined : own(session.study.pages, pageId);
  const draws = page?.onEnter ?? [];
  if (draws.some((rule) => lacksGroup(session, rule))) {
    visit.error = "The next page is for a group, and you are not in one. Please tell the researcher.";
    session.log("flow_error", {
      from: row.pageId,
      to: pageId ?? null,
      reason: "A group draw without a group",
    });
    return;
  }
  await leaveQueue(change, session);
  session.progress.visit = { number: visit.number + 1, previousPageId: row.pageId, parts: [] };
  row.pageId = pageId ?? row.pageId;
  if (!page || page.end) row.endedAt = Date.now();
  for (const rule of draws) await randomize(change, session, rule);
}

/** Saves the page's surveys: all or, if anything is missing, none. When `forced`, whatever there is. */
function passGuards(session: Session, forced: boolean): { passed: boolean; route?: string | undefined } {
  const surveys = session.all("survey").map((survey) => {
    const part = session.part(survey);
    const answers = readAnswers(survey.props, part.draft, (id, value) =>
      stateProblem(session.study, id, value),
    );
    part.problems = forced ? {} : answers.problems;
    return { survey, answers };
  });
  const embeds = session.all("html").map((html) => {
    const part = session.part(html);
    part.missing = !forced && html.props.required && !part.done;
    return part;
  });
  const isReady = surveys.every(({ answers }) => isSound(answers)) && !embeds.some(({ missing }) => missing);
  if (!forced && !isReady) return { passed: false };
  for (const { survey, answers } of surveys) {
    for (const [id, value] of Object.entries(answers.values))
      if (!Object.hasOwn(answers.problems, id)) session.set(id, value);
    session.emit(survey, "onSubmit", "survey_submission", answers.values, { always: true, response: true });
  }
  const [route] = surveys.flatMap(({ survey, answers }) => routeOf(survey.props, answers.values) ?? []);
  return { passed: true, route };
}

/** Runs the guards, chooses the branch with the answers saved, and moves. False if a guard held it up. */
export async function follow(
  change: StudyChange,
  session: Session,
  action: Action,
  forced = false,
): Promise<boolean> {
  const unfinished = forced ? session.all("paged_survey") : [];
  const { passed, route } = action.skipValidation && !forced ? { passed: true } : passGuards(session, forced);
  if (!passed) return false;
  const branch = action.branches?.find(({ when }) => session.holds(when));
  const target = route ?? (action.type === "next" ? session.page.next : (action.target ?? branch?.target));
  if (action.type === "go_to" && target === undefined) return true;
  for (const paged of unfinished) submitUnfinished(session, paged);
  await enterPage(change, session, action.type === "end" ? undefined : target);
  return true;
}

/** For a move with no button behind it: if a guard holds it up, the participant is given one. */
export async function followOrHold(
  change: StudyChange,
  session: Session,
  action: Action,
  forced = false,
): Promise<void> {
  const { visit } = session;
  visit.held = (await follow(change, session, action, forced)) ? undefined : action;
}

/** Has the session moved on after a pause. The first move stands, so that no timer parts a new group. */
export function leaveLater({ visit }: Session, action: Action, pauseMs: number, forced = false): void {
  visit.leaving ??= { action, forced, at: Date.now() + pauseMs };
  visit.leaving.forced ||= forced;
}
