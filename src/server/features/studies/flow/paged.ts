import type { Component, Survey } from "../../../../shared/studies/study.ts";
import { notFound } from "../../../platform/errors.ts";
import { isBlank, isSound, readAnswers, routeOf } from "./answers.ts";
import type { Session } from "./session.ts";

type Paged = Component<"paged_survey">;

export interface Step {
  id: string;
  survey: Survey;
  /** The steps that led here, and this one. */
  trail: string[];
  /** The step that follows in the file. */
  following: string | undefined;
}

export function currentStep(session: Session, paged: Paged): Step {
  const { pages, initialPageId } = paged.props;
  const trail = session.part(paged).trail ?? [initialPageId];
  const index = pages.findIndex(({ id }) => id === trail.at(-1));
  return { ...(pages[index] ?? notFound("step")), trail, following: pages[index + 1]?.id };
}

/** Keeps the present step's draft, and shows the last of `trail` with what was given there before. */
function turnTo(session: Session, paged: Paged, trail: string[]): void {
  const part = session.part(paged);
  const drafts = new Map(part.responses).set(currentStep(session, paged).id, part.draft ?? {});
  Object.assign(part, { trail, responses: [...drafts], draft: drafts.get(trail.at(-1) ?? ""), problems: {} });
}

/** Logs the answers along the way that was taken in the end. */
function submit(session: Session, paged: Paged, status: "completed" | "partial"): void {
  const { trail } = currentStep(session, paged);
  turnTo(session, paged, trail);
  const drafts = new Map(session.part(paged).responses);
  const answers = paged.props.pages
    .filter(({ id }) => trail.includes(id))
    .map(({ id, survey }) => [id, readAnswers(survey, drafts.get(id)).values] as const);
  if (status === "partial" && answers.every(([, values]) => Object.values(values).every(isBlank))) return;
  const data = { status, responses: Object.fromEntries(answers) };
  session.emit(paged, "onSubmit", "survey_submission", data, { always: true, response: true });
  session.part(paged).done = true;
}

/** For when time runs out in the middle. */
export function submitUnfinished(session: Session, paged: Paged): void {
  if (!session.part(paged).done) submit(session, paged, "partial");
}

export function stepBack(session: Session, paged: Paged): void {
  const { trail } = currentStep(session, paged);
  if (trail.length > 1 && !session.part(paged).done) turnTo(session, paged, trail.slice(0, -1));
}

/** Gives `finished` after the last step, with the page that an item's `next` names, if one does. */
export function stepOn(session: Session, paged: Paged): { finished: boolean; target?: string | undefined } {
  const part = session.part(paged);
  const { id, survey, trail, following } = currentStep(session, paged);
  const answers = readAnswers(survey, part.draft);
  part.problems = answers.problems;
  if (!isSound(answers)) return { finished: false };
  const route = routeOf(survey, answers.values);
  const isStep = route === undefined || paged.props.pages.some((step) => step.id === route);
  const target = isStep ? undefined : route;
  if (part.done) return { finished: true, target };
  session.emit(
    paged,
    "onSubmit",
    "survey_submission",
    { pageId: id, values: answers.values },
    { always: true },
  );
  const next = isStep ? (route ?? following) : undefined;
  if (next === undefined) submit(session, paged, "completed");
  else turnTo(session, paged, [...trail, next]);
  return { finished: next === undefined, target };
}
