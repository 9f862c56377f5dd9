import { randomInt } from "node:crypto";
import type { Assignment, Randomize } from "../../../../shared/studies/study.ts";
import type { StudyChange } from "./change.ts";
import type { Session } from "./session.ts";

/** Draws a condition and counts it. Counts are per study and cohort, and include those who later drop out. */
export async function drawCondition(
  { db, studyId }: StudyChange,
  cohort: string,
  draw: string,
  { assignmentType, conditions }: Assignment,
): Promise<string> {
  const key = { studyId, cohort, draw };
  const rows = await db
    .selectFrom("studyCounts")
    .select(["condition", "count"])
    .where((eb) => eb.and(key))
    .execute();
  const counts = new Map(rows.map(({ condition, count }) => [condition, count]));
  // A condition that is listed twice is meant to come up twice as often.
  const share = (condition: string): number =>
    (counts.get(condition) ?? 0) / conditions.filter((other) => other === condition).length;
  const least = Math.min(...conditions.map(share));
  const open =
    assignmentType === "balanced_random" ? conditions.filter((each) => share(each) === least) : conditions;
  const drawn = [...new Set(conditions)].reduce((sum, each) => sum + (counts.get(each) ?? 0), 0);
  const condition = open[assignmentType === "block" ? drawn % open.length : randomInt(open.length)] ?? "";
  await db
    .insertInto("studyCounts")
    .values({ ...key, condition, count: 1 })
    .onConflict((conflict) =>
      conflict
        .columns(["studyId", "cohort", "draw", "condition"])
        .doUpdateSet((eb) => ({ count: eb("studyCounts.count", "+", 1) })),
    )
    .execute();
  return condition;
}

export const lacksGroup = (session: Session, { scope, stateKey }: Randomize): boolean =>
  scope === "group" && session.row.groupId === null && session.assigned(stateKey) === undefined;

/** Gives the session a condition unless it has one. A group shares one: a member's, or else a new draw. */
export async function randomize(change: StudyChange, session: Session, rule: Randomize): Promise<void> {
  const { scope, stateKey } = rule;
  if (session.assigned(stateKey) !== undefined) return;
  const members = scope === "group" ? await change.group(session) : [session];
  const condition =
    members.map((member) => member.assigned(stateKey)).find((value) => value !== undefined) ??
    (await drawCondition(change, session.row.cohort, `${scope}:${stateKey}`, rule));
  for (const member of members) if (member.assigned(stateKey) === undefined) member.set(stateKey, condition);
}
