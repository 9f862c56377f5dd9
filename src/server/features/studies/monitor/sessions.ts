import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import type { GroupSummary, Member, SessionSummary } from "../../../../shared/studies/monitor.ts";
import { type Db, isoTime } from "../../../platform/database.ts";
import type { Tables } from "../../../platform/tables.ts";
import { pageOf } from "../../fields.ts";

/** Whose sessions are looked at. */
export interface Audience {
  db: Db;
  studyId: string;
  includeTest: boolean;
}

interface Paging {
  cursor?: string | undefined;
  limit: number;
}
type Listed<T> = { items: T[]; nextCursor: string | null };
type Status = SessionSummary["status"];

const eb = expressionBuilder<Tables, "studySessions">();

export const among = ({ studyId, includeTest }: Audience): Expression<SqlBool> =>
  eb.and([
    eb("studySessions.studyId", "=", studyId),
    ...(includeTest ? [] : [eb("studySessions.cohort", "=", "")]),
  ]);

/** `participant` is a session's id, a Prolific id or an account's id. */
export const identifiedBy = (participant: string): Expression<SqlBool> =>
  eb("studySessions.id", "=", participant).or("studySessions.identity", "in", [
    `prolific:${participant}`,
    `user:${participant}`,
  ]);

export const statusNow = (): Expression<Status> =>
  eb
    .case()
    .when("studySessions.endedAt", "is not", null)
    .then(sql.lit<Status>("completed"))
    .when(
      "studySessions.id",
      "in",
      eb.selectFrom("studyPresence").select("sessionId").where("until", ">", Date.now()),
    )
    .then(sql.lit<Status>("connected"))
    .else(sql.lit<Status>("away"))
    .end();

const selectSessions = (db: Db) =>
  db
    .selectFrom("studySessions")
    .select(["id", "prolific", "cohort", "pageId", "tokens", "createdAt"])
    .select(sql<Status>`${statusNow()}`.as("status"));

type Row = Awaited<ReturnType<ReturnType<typeof selectSessions>["execute"]>>[number];

const summarize = ({ id, prolific, cohort, pageId, status, tokens, createdAt }: Row): SessionSummary => ({
  id,
  prolificPid: prolific ? JSON.parse(prolific).prolificPid : null,
  testRun: cohort || null,
  pageId,
  status,
  tokens,
  createdAt: isoTime(createdAt),
});

/** Rows that come after `cursor` in a list that is newest first. */
function after(cursor: string | undefined, time: string, id: string): Expression<SqlBool> {
  const [, at, last] = /^(\d{1,15})\.(.*)$/.exec(cursor ?? "") ?? [];
  return at ? sql`(${sql.ref(time)}, ${sql.ref(id)}) < (${Number(at)}, ${last})` : eb.and([]);
}

const startsWith = (column: string, text: string): Expression<SqlBool> =>
  sql`substr(${sql.ref(column)}, 1, ${sql.lit([...text].length)}) = ${text}`;

interface Filter {
  pageId?: string | undefined;
  status?: Status | undefined;
  participant?: string | undefined;
  prefix?: string | undefined;
}

export async function listSessions(
  audience: Audience,
  { pageId, status, participant, prefix, cursor, limit }: Filter & Paging,
): Promise<Listed<SessionSummary>> {
  let query = selectSessions(audience.db)
    .where(among(audience))
    .where(after(cursor, "createdAt", "id"));
  if (pageId) query = query.where("pageId", "=", pageId);
  if (status) query = query.where(statusNow(), "=", status);
  if (participant) query = query.where(identifiedBy(participant));
  if (prefix)
    query = query.where(eb.or([startsWith("id", prefix), startsWith("identity", `prolific:${prefix}`)]));
  const found = await query
    .orderBy("createdAt", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.createdAt}.${last.id}`);
  return { items: rows.map(summarize), nextCursor };
}

/** The members of these groups of a study, by group and in the order of joining. */
export async function membersOf(db: Db, studyId: string, groupIds: string[]): Promise<Map<string, Member[]>> {
  const groups = new Map<string, Member[]>(groupIds.map((id) => [id, []]));
  if (groupIds.length === 0) return groups;
  const rows = await selectSessions(db)
    .innerJoin("studyGroups", "studyGroups.sessionId", "studySessions.id")
    .select(["studyGroups.groupId", "studyGroups.studyId", "position"])
    .where("studyGroups.groupId", "in", groupIds)
    .orderBy("position")
    .execute();
  for (const row of rows)
    if (row.studyId === studyId) groups.get(row.groupId)?.push({ ...summarize(row), position: row.position });
  return groups;
}

/** Whether a row of another table, which has a `sessionId`, is the audience's. */
export function ownedByAudience({ studyId, includeTest }: Audience): Expression<SqlBool> {
  const tests = eb
    .selectFrom("studySessions as test")
    .select("test.id")
    .where("test.studyId", "=", studyId)
    .where("test.cohort", "!=", "");
  return includeTest ? eb.and([]) : sql`${sql.ref("sessionId")} not in ${tests}`;
}

/** One row for each member of a group. */
export const selectGroups = (audience: Audience) =>
  audience.db
    .selectFrom("studyGroups")
    .where("studyId", "=", audience.studyId)
    .where(ownedByAudience(audience));

export async function listGroups(
  audience: Audience,
  { cursor, limit }: Paging,
): Promise<Listed<GroupSummary>> {
  const found = await selectGroups(audience)
    .select((eb) => [
      "matchedAt",
      "groupId",
      eb.fn.min("poolId").as("poolId"),
      eb.fn.min("treatment").as("treatment"),
      eb.fn.max("treatment").as("lastTreatment"),
    ])
    .where(after(cursor, "matchedAt", "groupId"))
    .groupBy(["matchedAt", "groupId"])
    .orderBy("matchedAt", "desc")
    .orderBy("groupId", "desc")
    .limit(limit + 1)
    .execute();
  const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.matchedAt}.${last.groupId}`);
  const ids = rows.map(({ groupId }) => groupId);
  const members = await membersOf(audience.db, audience.studyId, ids);
  const items = rows.map(({ groupId, poolId, treatment, lastTreatment, matchedAt }) => ({
    id: groupId,
    poolId,
    // Members who came with conditions of their own may differ.
    treatment: treatment === lastTreatment ? treatment : null,
    matchedAt: isoTime(matchedAt),
    members: members.get(groupId) ?? [],
  }));
  return { items, nextCursor };
}

export async function sessionSummary(db: Db, id: string): Promise<SessionSummary> {
  return summarize(await selectSessions(db).where("id", "=", id).executeTakeFirstOrThrow());
}
