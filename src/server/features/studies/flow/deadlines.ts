import type { Component } from "../../../../shared/studies/study.ts";
import type { Part, Session } from "./session.ts";

export const CLOCK_JOB = "study-clock";

/** How long a member may be without a connection before their group is told. A reload takes less. */
export const DROPOUT_MS = 10_000;

/** How long a participant sees what has happened before the study moves them on. */
export const PAUSE_MS = { expired: 500, matched: 1500, timedOut: 2000, assigned: 500, assignmentShown: 1500 };

/** How long an expired timer waits for a browser to say that all its input is sent. Reconnecting takes less. */
const LAST_INPUT_MS = 10_000;
const TAKES_INPUT = ["survey", "paged_survey", "live-workspace", "chat", "html"] as const;

export const pauseAtExpiry = (session: Session): number =>
  TAKES_INPUT.some((type) => session.all(type).length > 0) ? LAST_INPUT_MS : PAUSE_MS.expired;

/** When a running timer's warning is due, if it is still to come. */
export function warningTime(session: Session, timer: Component<"timer">): number | undefined {
  const { endsAt, warned } = session.part(timer);
  const { warning } = timer.props;
  return endsAt === undefined || warning === undefined || warned ? undefined : endsAt - warning * 1000;
}

export function dropoutTime({ row, progress }: Session): number | undefined {
  const counts = row.groupId !== null && row.droppedAt === null && progress.awaySince !== undefined;
  return counts ? (progress.awaySince ?? 0) + DROPOUT_MS : undefined;
}

/** The timers and waits on the page that have yet to run out. */
export const countdowns = (session: Session): Part[] =>
  [...session.all("timer"), ...session.all("matchmaking")]
    .map((component) => session.part(component))
    .filter(({ endsAt, done }) => endsAt !== undefined && !done);

/** The next time at which something happens to a session by itself. */
export function nextDeadline(session: Session): number | undefined {
  if (session.ended) return undefined;
  const times = [
    session.visit.leaving?.at,
    dropoutTime(session),
    ...session.all("timer").map((timer) => warningTime(session, timer)),
    ...countdowns(session).map(({ endsAt }) => endsAt),
  ].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** Makes a pending move due now, or else the countdown that would end first. */
export function skipAhead(session: Session): void {
  const { leaving } = session.visit;
  const [first] = countdowns(session).sort((a, b) => (a.endsAt ?? 0) - (b.endsAt ?? 0));
  if (leaving) leaving.at = Date.now();
  else if (first) first.endsAt = Date.now();
}
