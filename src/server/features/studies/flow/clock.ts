import type { JobKind } from "../../../platform/jobs.ts";
import type { Services } from "../../services.ts";
import { randomize } from "./assignment.ts";
import { changeStudy, type StudyChange } from "./change.ts";
import { CLOCK_JOB, dropoutTime, PAUSE_MS, pauseAtExpiry, warningTime } from "./deadlines.ts";
import { dropHiddenWait, endWait, joinQueue, tryToMatch, waitingIn } from "./matchmaking.ts";
import { applySetState, followOrHold, goTo, isMove, leaveLater } from "./navigation.ts";
import type { Session } from "./session.ts";

const isDue = (time: number | undefined): boolean => time !== undefined && time <= Date.now();

function runTimers(session: Session): void {
  for (const timer of session.all("timer")) {
    const part = session.part(timer);
    const { action } = timer.props;
    if (isDue(warningTime(session, timer))) {
      part.warned = true;
      session.emit(timer, "onWarning", "onWarning", { event: "onWarning" }, { always: true });
    }
    if (part.done || !isDue(part.endsAt)) continue;
    part.done = true;
    session.emit(timer, "onExpiry", "onExpiry", { event: "onExpiry" }, { always: true });
    applySetState(session, action);
    if (isMove(action)) leaveLater(session, action, pauseAtExpiry(session), true);
  }
}

/** A wait or a timer that the state has hidden starts afresh if it is shown again. */
async function forgetHidden(change: StudyChange, session: Session): Promise<void> {
  await dropHiddenWait(change, session);
  const hidden = session.page.components.filter(({ type, when }) => type === "timer" && !session.holds(when));
  session.visit.parts = session.visit.parts.filter(([id]) => !hidden.some((timer) => timer.id === id));
}

/** Starts what begins when it is first seen. Draws go first, since they may decide what else is on show. */
async function display(change: StudyChange, session: Session): Promise<void> {
  session.visit.started = true;
  const undrawn = () => session.all("randomization").find((draw) => !session.part(draw).done);
  for (let draw = undrawn(); draw; draw = undrawn()) {
    const { target, showAssignment } = draw.props;
    session.part(draw).done = true;
    await randomize(change, session, { ...draw.props, scope: "session" });
    if (target)
      leaveLater(session, goTo(target), showAssignment ? PAUSE_MS.assignmentShown : PAUSE_MS.assigned);
  }
  await forgetHidden(change, session);
  const pool = session.all("matchmaking").find((each) => !session.part(each).match);
  if (pool && !waitingIn(session) && !session.visit.leaving) await joinQueue(change, session, pool);
  const waiting = waitingIn(session);
  if (waiting) await tryToMatch(change, session, waiting);
  for (const timer of session.all("timer").filter((each) => session.part(each).endsAt === undefined)) {
    session.part(timer).endsAt = Date.now() + timer.props.duration * 1000;
    session.emit(timer, "onStart", "onStart", { event: "onStart" }, { always: true });
  }
}

function notePresence(session: Session, present: boolean): void {
  const { row, progress } = session;
  progress.awaySince = present ? undefined : (progress.awaySince ?? Date.now());
  if (present && row.droppedAt !== null) {
    row.droppedAt = null;
    session.log("participant_returned", { groupId: row.groupId });
  } else if (isDue(dropoutTime(session))) {
    row.droppedAt = Date.now();
    session.log("participant_dropped", { groupId: row.groupId });
  }
}

/**
 * Brings a session up to the present: does what is overdue, then starts what is newly on show. A page starts
 * only for someone who is connected or `asking`, so that timers cannot carry an absent person through a study.
 */
export async function settle(change: StudyChange, session: Session, asking: boolean): Promise<void> {
  if (session.ended) return;
  runTimers(session);
  await forgetHidden(change, session);
  const pool = waitingIn(session);
  // Someone whom a timer is about to take away would leave their group short.
  if (pool && (isDue(session.part(pool).endsAt) || session.visit.leaving?.forced))
    await endWait(change, session, pool, "timed_out");
  const { leaving } = session.visit;
  if (leaving && isDue(leaving.at)) {
    session.visit.leaving = undefined;
    await followOrHold(change, session, leaving.action, leaving.forced);
  }
  if (session.ended) return;
  const socket = change.db.selectFrom("studyPresence").select("id").where("sessionId", "=", session.id);
  const present = asking || !!(await socket.where("until", ">", Date.now()).executeTakeFirst());
  notePresence(session, present);
  // A match writes state, which may put more on show.
  do {
    session.settled = true;
    if (present) await display(change, session);
  } while (!session.settled);
}

/** Settles the sessions whose deadlines have come, or whose sockets have gone. */
export const studyClock = (services: Services): JobKind => ({
  name: CLOCK_JOB,
  concurrency: 2,
  batch: 25,
  attempts: 20,
  async run(ids) {
    const rows = await services.db
      .selectFrom("studySessions")
      .select(["id", "studyId"])
      .where("id", "in", ids)
      .execute();
    for (const studyId of new Set(rows.map((row) => row.studyId))) {
      await changeStudy(services, studyId, async (change) => {
        for (const { id } of rows.filter((row) => row.studyId === studyId)) {
          const session = await change.find(id);
          if (!session) continue;
          // This job is spent, so the next deadline needs a new one even if it is the same.
          session.progress.wakeAt = undefined;
          await settle(change, session, false);
        }
      });
    }
  },
});
