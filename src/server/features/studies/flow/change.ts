import { type Db, lock } from "../../../platform/database.ts";
import { notFound } from "../../../platform/errors.ts";
import { addJobs } from "../../../platform/jobs.ts";
import type { Services } from "../../services.ts";
import { CLOCK_JOB, nextDeadline } from "./deadlines.ts";
import { findSession, memberIds } from "./load.ts";
import type { Session, SessionRow } from "./session.ts";

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

const rowOf = ({ row, state, progress }: Session): SessionRow => ({
  ...row,
  state: JSON.stringify(state),
  progress: JSON.stringify(progress),
});

/**
 * One transaction's changes to a study's sessions. A study's changes run one at a time, which is what makes
 * matching and balancing atomic. Most callers want `changeStudy`.
 */
export class StudyChange {
  readonly db: Db;
  readonly studyId: string;
  readonly #sessions = new Map<string, { session: Session; before: SessionRow }>();
  readonly #changed = new Set<string>();
  readonly #deadlines: number[] = [];

  private constructor(trx: Db, studyId: string) {
    this.db = trx;
    this.studyId = studyId;
  }

  /** Within someone else's transaction: call `save` before it ends, and `announce` once it has committed. */
  static async begin(trx: Db, studyId: string): Promise<StudyChange> {
    await lock(trx, `study ${studyId}`);
    return new StudyChange(trx, studyId);
  }

  async find(id: string): Promise<Session | undefined> {
    const known = this.#sessions.get(id)?.session;
    if (known) return known;
    const session = await findSession(this.db, id);
    if (session?.row.studyId !== this.studyId) return undefined;
    this.#sessions.set(id, { session, before: { ...session.row } });
    return session;
  }

  async session(id: string): Promise<Session> {
    return (await this.find(id)) ?? notFound("session");
  }

  /** The session's group, itself included; only itself if it has none. */
  async group(session: Session): Promise<Session[]> {
    const { groupId } = session.row;
    const members: Session[] = [];
    for (const id of groupId ? await memberIds(this.db, groupId) : [session.id])
      members.push(await this.session(id));
    return members;
  }

  /** Has a session's view sent again though its own row is unchanged. */
  touch(session: Session): void {
    this.#changed.add(session.id);
  }

  async save(): Promise<void> {
    const { db } = this;
    // The loop also reaches the members that it loads.
    for (const { session, before } of this.#sessions.values()) {
      const { droppedAt, endedAt } = session.row;
      if (droppedAt !== before.droppedAt || endedAt !== before.endedAt)
        for (const member of await this.group(session)) this.touch(member);
    }
    for (const { session, before } of this.#sessions.values()) {
      const { id, progress, row } = session;
      // A changed state may have put another timer or queue on show.
      const unsettled = !session.settled && JSON.stringify(session.state) !== before.state;
      const wakeAt = unsettled ? Date.now() : nextDeadline(session);
      if (wakeAt !== undefined && wakeAt !== progress.wakeAt) {
        await addJobs(db, CLOCK_JOB, [id], wakeAt);
        this.#deadlines.push(wakeAt);
      }
      progress.wakeAt = wakeAt;
      const events = session.unsavedEvents.splice(0);
      if (events.length > 0) await db.insertInto("studyEvents").values(events).execute();
      if (!this.#changed.has(id) && JSON.stringify(rowOf(session)) === JSON.stringify(before)) continue;
      row.revision++;
      row.updatedAt = Date.now();
      const {
        pageId,
        groupId,
        state,
        progress: saved,
        revision,
        tokens,
        updatedAt,
        endedAt,
        droppedAt,
      } = rowOf(session);
      await db
        .updateTable("studySessions")
        .set({ pageId, groupId, state, progress: saved, revision, tokens, updatedAt, endedAt, droppedAt })
        .where("id", "=", id)
        .execute();
      this.#changed.add(id);
    }
  }

  async announce({ bus, jobs }: Pick<Services, "bus" | "jobs">): Promise<void> {
    // The job is what makes a deadline certain. This only makes it punctual.
    for (const at of this.#deadlines)
      setTimeout(() => jobs.wake(CLOCK_JOB), Math.min(at - Date.now() + 2, LONGEST_TIMEOUT_MS)).unref();
    if (this.#changed.size > 0)
      await bus.publish("study", { studyId: this.studyId, sessionIds: [...this.#changed] });
  }
}

export async function changeStudy<T>(
  services: Pick<Services, "db" | "bus" | "jobs">,
  studyId: string,
  work: (change: StudyChange) => Promise<T>,
): Promise<T> {
  const { change, result } = await services.db.transaction().execute(async (trx) => {
    const change = await StudyChange.begin(trx, studyId);
    const result = await work(change);
    await change.save();
    return { change, result };
  });
  await change.announce(services);
  return result;
}
