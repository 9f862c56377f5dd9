import { randomUUID } from "node:crypto";
import type { MatchStatus } from "../../../../shared/studies/participation.ts";
import type { Action, Assignment, Component } from "../../../../shared/studies/study.ts";
import { drawCondition } from "./assignment.ts";
import type { StudyChange } from "./change.ts";
import { PAUSE_MS } from "./deadlines.ts";
import { goTo, leaveLater, leaveQueue } from "./navigation.ts";
import type { Session } from "./session.ts";

type Pool = Component<"matchmaking">;

const DEFAULT_ASSIGNMENT: Assignment = { assignmentType: "random", conditions: ["control", "treatment"] };

/** People on different versions of a study would be one group with different materials. */
const queueOf = ({ row }: Session, { props }: Pool): string =>
  JSON.stringify([row.cohort, row.version, props.poolId, props.num_users]);

export const waitingIn = (session: Session): Pool | undefined =>
  session.all("matchmaking").find((pool) => session.part(pool).match === "waiting");

/** Where a wait leads once it has ended in this way. */
export function moveAfter(session: Session, { props }: Pool, status: MatchStatus): Action | undefined {
  const target = status === "matched" ? props.onMatchTarget : props.timeoutTarget;
  if (target !== undefined) return goTo(target);
  const hasButton = session.page.components.some(({ type }) => type === "buttons");
  return status === "matched" && !hasButton ? { type: "next", skipValidation: false } : undefined;
}

export async function joinQueue({ db, studyId }: StudyChange, session: Session, pool: Pool): Promise<void> {
  const { poolId, timeoutSeconds } = pool.props;
  const joinedAt = Date.now();
  const entry = { sessionId: session.id, studyId, queue: queueOf(session, pool), poolId, joinedAt };
  await db.insertInto("studyQueue").values(entry).execute();
  Object.assign(session.part(pool), {
    match: "waiting",
    endsAt: joinedAt + timeoutSeconds * 1000,
    done: false,
  });
  session.emit(pool, "onRequestStart", "onRequestStart", { poolId });
}

const ENDINGS = {
  matched: { hook: "onMatchFound", pauseMs: PAUSE_MS.matched },
  timed_out: { hook: "onTimeout", pauseMs: PAUSE_MS.timedOut },
  cancelled: { hook: "onCancel", pauseMs: 0 },
};

export async function endWait(
  change: StudyChange,
  session: Session,
  pool: Pool,
  status: keyof typeof ENDINGS,
): Promise<void> {
  const { hook, pauseMs } = ENDINGS[status];
  await leaveQueue(change, session);
  Object.assign(session.part(pool), { match: status, done: true });
  const group = status === "matched" ? { groupId: session.row.groupId } : undefined;
  session.emit(pool, hook, hook, { poolId: pool.props.poolId, ...group });
  const action = moveAfter(session, pool, status);
  if (action) leaveLater(session, action, pauseMs);
}

/** Takes a session out of the queue of a component that its state has hidden since. */
export async function dropHiddenWait(change: StudyChange, session: Session): Promise<void> {
  if (waitingIn(session)) return;
  await leaveQueue(change, session);
  session.visit.parts = session.visit.parts.filter(([, part]) => part.match !== "waiting");
}

/** Forms a group of those who have waited longest, if enough are connected. The others keep their places. */
export async function tryToMatch(change: StudyChange, session: Session, pool: Pool): Promise<void> {
  const { db, studyId } = change;
  const { poolId, num_users, assignment } = pool.props;
  const first = await db
    .selectFrom("studyQueue")
    .select("sessionId")
    .where("studyId", "=", studyId)
    .where("queue", "=", queueOf(session, pool))
    .where((eb) =>
      eb.exists(
        eb
          .selectFrom("studyPresence")
          .select("id")
          .whereRef("studyPresence.sessionId", "=", "studyQueue.sessionId")
          .where("until", ">", Date.now()),
      ),
    )
    .orderBy("joinedAt")
    .limit(num_users)
    .execute();
  if (first.length < num_users) return;
  const members: { member: Session; waited: Pool }[] = [];
  for (const { sessionId } of first) {
    const member = await change.session(sessionId);
    const waited = waitingIn(member);
    if (!waited) return dropHiddenWait(change, member).then(() => tryToMatch(change, session, pool));
    members.push({ member, waited });
  }

  const treated = members
    .map(({ member }) => member)
    .filter((member) => assignment || !member.assigned("treatment"));
  if (treated.length > 0) {
    const drawn = await drawCondition(
      change,
      session.row.cohort,
      `pool:${poolId}`,
      assignment ?? DEFAULT_ASSIGNMENT,
    );
    for (const member of treated) member.set("treatment", drawn);
  }
  const group = { groupId: randomUUID(), studyId, poolId, matchedAt: Date.now() };
  for (const [index, { member, waited }] of members.entries()) {
    member.row.groupId = group.groupId;
    await endWait(change, member, waited, "matched");
    member.set("group_id", group.groupId);
    member.set("chat_group_id", group.groupId);
    const treatment = String(member.assigned("treatment"));
    await db
      .insertInto("studyGroups")
      .values({ ...group, sessionId: member.id, position: index + 1, treatment })
      .execute();
  }
}
