import { sql } from "kysely";
import type { Overview } from "../../../../shared/studies/monitor.ts";
import type { Study } from "../../../../shared/studies/study.ts";
import { isoTime } from "../../../platform/database.ts";
import { type Audience, among, ownedByAudience, selectGroups, statusNow } from "./sessions.ts";

const LATEST_ERRORS = 5;

const count = sql<number>`count(*)`.as("count");

type Progress = Pick<Overview, "sessions" | "completed" | "connected" | "tokens" | "pages">;

async function progress(audience: Audience, study: Study | undefined): Promise<Progress> {
  const sessions = audience.db
    .selectFrom("studySessions")
    .select(["pageId", "tokens", sql<"connected" | "away" | "completed">`${statusNow()}`.as("status")])
    .where(among(audience));
  const rows = await audience.db
    .selectFrom(sessions.as("sessions"))
    .select((eb) => ["pageId", "status", count, eb.fn.sum("tokens").as("tokens")])
    .groupBy(["pageId", "status"])
    .orderBy("pageId")
    .execute();
  const nobody = { connected: 0, away: 0, completed: 0 };
  const pages = new Map(Object.keys(study?.pages ?? {}).map((pageId) => [pageId, { pageId, ...nobody }]));
  const totals = { ...nobody, tokens: 0 };
  for (const { pageId, status, count, tokens } of rows) {
    pages.set(pageId, { pageId, ...nobody, ...pages.get(pageId), [status]: count });
    totals[status] += count;
    totals.tokens += Number(tokens);
  }
  const { away, connected, completed, tokens } = totals;
  return { sessions: away + connected + completed, connected, completed, tokens, pages: [...pages.values()] };
}

async function queues(audience: Audience): Promise<Overview["queues"]> {
  const rows = await audience.db
    .selectFrom("studyQueue")
    .innerJoin("studySessions", "studySessions.id", "studyQueue.sessionId")
    .select((eb) => [
      "poolId",
      count,
      eb.fn.countAll<number>().filterWhere(statusNow(), "=", "connected").as("connected"),
      eb.fn.min("joinedAt").as("since"),
    ])
    .where("studyQueue.studyId", "=", audience.studyId)
    .$if(!audience.includeTest, (query) => query.where("cohort", "=", ""))
    .groupBy("poolId")
    .orderBy("poolId")
    .execute();
  return rows.map(({ poolId, count, connected, since }) => {
    return { poolId, waiting: count, connected, since: isoTime(since) };
  });
}

/** Each draw that the study can make, with its conditions, so that one which nobody has got yet shows as 0. */
function declaredDraws(study: Study | undefined): [string, string[]][] {
  return Object.values(study?.pages ?? {}).flatMap(({ onEnter, components }) => [
    ...onEnter.map(({ scope, stateKey, conditions }): [string, string[]] => [
      `${scope}:${stateKey}`,
      conditions,
    ]),
    ...components.flatMap(({ type, props }): [string, string[]][] => {
      if (type === "randomization") return [[`session:${props.stateKey}`, props.conditions]];
      if (type !== "matchmaking" || !props.assignment) return [];
      return [[`pool:${props.poolId}`, props.assignment.conditions]];
    }),
  ]);
}

async function conditions(
  { db, studyId, includeTest }: Audience,
  study: Study | undefined,
): Promise<Overview["conditions"]> {
  const rows = await db
    .selectFrom("studyCounts")
    .select((eb) => ["draw", "condition", eb.fn.sum("count").as("total")])
    .where("studyId", "=", studyId)
    .$if(!includeTest, (query) => query.where("cohort", "=", ""))
    .groupBy(["draw", "condition"])
    .orderBy("draw")
    .orderBy("condition")
    .execute();
  const draws = new Map<string, Map<string, number>>();
  const set = (draw: string, condition: string, total: number): void =>
    void draws.set(draw, (draws.get(draw) ?? new Map()).set(condition, total));
  for (const [draw, names] of declaredDraws(study)) for (const name of names) set(draw, name, 0);
  for (const { draw, condition, total } of rows) set(draw, condition, Number(total));
  return [...draws].map(([draw, counts]) => ({
    scope: draw.slice(0, draw.indexOf(":")),
    name: draw.slice(draw.indexOf(":") + 1),
    counts: [...counts].map(([condition, count]) => ({ condition, count })),
  }));
}

async function agentErrors(audience: Audience): Promise<Overview["agentErrors"]> {
  const errors = audience.db
    .selectFrom("studyEvents")
    .where("studyId", "=", audience.studyId)
    // Literals, as in the partial index. An event from a browser has a component, whatever it calls itself.
    .where("type", "=", sql.lit("agent_error"))
    .where("componentType", "=", sql.lit(""))
    .where(ownedByAudience(audience));
  const latest = await errors
    .select(["id", "sessionId", "data", "createdAt"])
    .orderBy("id", "desc")
    .limit(LATEST_ERRORS)
    .execute();
  return {
    count: (await errors.select(count).executeTakeFirstOrThrow()).count,
    latest: latest.map(({ id, sessionId, data, createdAt }) => {
      const { agentId, message } = JSON.parse(data);
      return { id, sessionId, agentId, message, at: isoTime(createdAt) };
    }),
  };
}

/** `study` gives the order of pages, and the pages and conditions that nobody has reached. */
export async function overview(audience: Audience, study: Study | undefined): Promise<Overview> {
  const groups = selectGroups(audience).select((eb) =>
    eb.fn.count<number>("groupId").distinct().as("groups"),
  );
  return {
    ...(await progress(audience, study)),
    ...(await groups.executeTakeFirstOrThrow()),
    queues: await queues(audience),
    conditions: await conditions(audience, study),
    agentErrors: await agentErrors(audience),
  };
}
