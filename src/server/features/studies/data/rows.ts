import { setImmediate } from "node:timers/promises";
import type { State } from "../../../../shared/studies/study.ts";
import { type Db, isoTime } from "../../../platform/database.ts";
import { parseMessage, selectMessages } from "../chat/messages.ts";

/** Which of a study's data is wanted. */
export interface Selection {
  db: Db;
  studyId: string;
  configId: string;
  includeTest: boolean;
  /** Only this room or workspace, in the files that have one. */
  groupId?: string | undefined;
}

export type Rows = (selection: Selection) => AsyncIterable<State[]>;

const BATCH = 500;

type RowOf<Q extends { execute(): Promise<unknown[]> }> = Awaited<ReturnType<Q["execute"]>>[number];

/** Reads a table in batches, each from where the last one ended, and lets other work run in between. */
async function* inOrder<Q extends { execute(): Promise<unknown[]> }>(
  query: Q,
  after: (query: Q, last: RowOf<Q>) => Q,
  toRow: (row: RowOf<Q>) => State | undefined,
): AsyncGenerator<State[]> {
  for (let next = query; ; ) {
    const rows: RowOf<Q>[] = await next.execute();
    const last = rows.at(-1);
    if (last === undefined) return;
    yield rows.map(toRow).filter((row) => row !== undefined);
    next = after(query, last);
    await setImmediate();
  }
}

/** Test data says which preview or simulation it is from. */
export const marked = ({ includeTest }: Selection, cohort: string): State =>
  includeTest ? { testRun: cohort || null } : {};

export const sessionRows: Rows = (selection) => {
  const { db, studyId, configId, includeTest } = selection;
  const sessions = db
    .selectFrom("studySessions")
    .selectAll()
    .where("studyId", "=", studyId)
    .$if(!includeTest, (query) => query.where("cohort", "=", ""))
    .orderBy("createdAt")
    .orderBy("id")
    .limit(BATCH / 5);
  return inOrder(
    sessions,
    (query, last) =>
      query.where((eb) => eb(eb.refTuple("createdAt", "id"), ">", eb.tuple(last.createdAt, last.id))),
    (row) => ({
      sessionId: row.id,
      configId,
      currentPageId: row.pageId,
      status: row.endedAt === null ? "in_progress" : "completed",
      session_state: JSON.parse(row.state),
      prolific: JSON.parse(row.prolific ?? "null"),
      userId: row.userId,
      createdAt: isoTime(row.createdAt),
      updatedAt: isoTime(row.updatedAt),
      endedAt: row.endedAt === null ? null : isoTime(row.endedAt),
      ...marked(selection, row.cohort),
    }),
  );
};

function events(selection: Selection, responses: boolean): AsyncIterable<State[]> {
  const { db, studyId, includeTest } = selection;
  const all = db
    .selectFrom("studyEvents")
    .selectAll("studyEvents")
    .select((eb) =>
      eb
        .selectFrom("studySessions")
        .select("cohort")
        .whereRef("studySessions.id", "=", "sessionId")
        .as("cohort"),
    )
    .where("studyId", "=", studyId)
    .orderBy("id")
    .limit(BATCH);
  type Row = RowOf<typeof all>;
  // Filtered here, not in SQL, so that no one query has to pass over a million rows.
  const isWanted = ({ cohort, response }: Row): boolean =>
    (includeTest || cohort === "") && (!responses || response === 1);
  const toRow = (row: Row): State => {
    const { sessionId, type, pageId, componentType, componentId } = row;
    const [data, timestamp, mark] = [
      JSON.parse(row.data),
      isoTime(row.timestamp),
      marked(selection, row.cohort ?? ""),
    ];
    return responses
      ? { sessionId, pageId, componentId, timestamp, data, ...mark }
      : {
          sessionId,
          type,
          pageId,
          componentType,
          componentId,
          data,
          timestamp,
          createdAt: isoTime(row.createdAt),
          ...mark,
        };
  };
  return inOrder(
    all,
    (query, last) => query.where("id", ">", last.id),
    (row) => (isWanted(row) ? toRow(row) : undefined),
  );
}

export const eventRows: Rows = (selection) => events(selection, false);
export const responseRows: Rows = (selection) => events(selection, true);

export const messageRows: Rows = (selection) => {
  const { db, studyId, includeTest, groupId } = selection;
  const messages = selectMessages(db)
    .innerJoin("studyRooms", "studyRooms.id", "studyMessages.roomId")
    .select(["studyMessages.id", "groupId", "cohort"])
    .where("studyMessages.studyId", "=", studyId)
    .$if(!includeTest, (query) => query.where("cohort", "=", ""))
    .$if(groupId !== undefined, (query) => query.where("groupId", "=", groupId ?? ""))
    .orderBy("studyMessages.id")
    .limit(BATCH);
  return inOrder(
    messages,
    (query, last) => query.where("studyMessages.id", ">", last.id),
    (row) => {
      const { id: messageId, senderId, senderType, content, createdAt } = parseMessage(row);
      return {
        messageId,
        groupId: row.groupId,
        senderId,
        senderType,
        content,
        createdAt,
        ...marked(selection, row.cohort),
      };
    },
  );
};

export const groupRows: Rows = (selection) => {
  const { db, studyId, includeTest } = selection;
  const members = db
    .selectFrom("studyGroups")
    .innerJoin("studySessions", "studySessions.id", "studyGroups.sessionId")
    .selectAll("studyGroups")
    .select("cohort")
    .where("studyGroups.studyId", "=", studyId)
    .$if(!includeTest, (query) => query.where("cohort", "=", ""))
    .orderBy("matchedAt")
    .orderBy("studyGroups.groupId")
    .orderBy("position")
    .limit(BATCH);
  return inOrder(
    members,
    (query, last) =>
      query.where((eb) =>
        eb(
          eb.refTuple("matchedAt", "studyGroups.groupId", "position"),
          ">",
          eb.tuple(last.matchedAt, last.groupId, last.position),
        ),
      ),
    ({ groupId, sessionId, poolId, treatment, matchedAt, cohort }) => {
      return {
        groupId,
        sessionId,
        poolId,
        treatment,
        matchedAt: isoTime(matchedAt),
        status: "active",
        ...marked(selection, cohort),
      };
    },
  );
};
