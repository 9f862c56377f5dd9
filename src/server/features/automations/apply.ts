import { LIMITS } from "../../../shared/limits.ts";
import { atLeast, scopesSharedByReaders, visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import { newId } from "../../platform/ids.ts";
import { addJobs, type JobKind } from "../../platform/jobs.ts";
import type { Tables } from "../../platform/tables.ts";
import { movePages } from "../hygiene/bulk.ts";
import { ATTACHMENTS_FOLDER } from "../hygiene/inventory.ts";
import { announceFiles } from "../library/announce.ts";
import { matchesQuery } from "../library/find.ts";
import { editLabels, labelsOf } from "../library/labels.ts";
import { lineages, type PageRow, selectPages } from "../pages/queries.ts";
import { changeTree, requireDestination, type TreeContext } from "../pages/tree.ts";
import type { Services } from "../services.ts";
import { ASK_JOB } from "./ask.ts";
import { type AutomationRow, actionOf, actorOf, findAutomation, problemOf } from "./records.ts";

/** Gives the reason to leave a file alone, if there is one. */
type Objection = (file: PageRow) => string | undefined;

async function objectionsToMoving(
  { db }: TreeContext,
  files: PageRow[],
  to: { scopeId: string },
): Promise<Objection> {
  const shared = await scopesSharedByReaders(db, to.scopeId);
  const moves = await db
    .selectFrom("automationRuns")
    .select("pageId")
    .where(
      "pageId",
      "in",
      files.map(({ id }) => id),
    )
    .where((eb) => eb.and({ type: "move", state: "done" }))
    .execute();
  const moved = new Set(moves.map(({ pageId }) => pageId));
  return ({ id, scopeId }) => {
    if (moved.has(id)) return "An earlier automation has moved it.";
    if (id === scopeId || shared.has(scopeId)) return undefined;
    return "Moving it would show it to people who cannot open it where it is.";
  };
}

async function objectionsToTagging(db: Db, pageIds: string[], tags: string[]): Promise<Objection> {
  const labels = await labelsOf(db, pageIds);
  return ({ id }) => {
    const own = labels.get(id)?.tags.flatMap(({ tag, source }) => (source === "person" ? tag : [])) ?? [];
    const limit = LIMITS.labels.tags;
    return new Set([...own, ...tags]).size > limit ? `It would have more than ${limit} tags.` : undefined;
  };
}

async function objectionsToAsking(db: Db, automationId: string): Promise<Objection> {
  const { asksPerDay } = LIMITS.automations;
  let { asked } = await db
    .selectFrom("automationRuns")
    .select((eb) => eb.fn.countAll<number>().as("asked"))
    .where((eb) => eb.and({ automationId, type: "ask" }))
    .where("state", "!=", "skipped")
    .where("at", ">", Date.now() - 86_400_000)
    .executeTakeFirstOrThrow();
  return () =>
    asked++ < asksPerDay ? undefined : `It has asked ${asksPerDay} times in a day, which is the limit.`;
}

/** Acts on the files that it has not run on yet, and logs them in the same transaction: so each gets one run. */
async function act(tree: TreeContext, row: AutomationRow, pageIds: string[]): Promise<PageRow[]> {
  const { db, actor } = tree;
  const logged = db.selectFrom("automationRuns").select("pageId").where("automationId", "=", row.id);
  const files = await selectPages(db)
    .where("id", "in", pageIds)
    .where("id", "not in", logged.where("pageId", "in", pageIds))
    .where("driveId", "=", row.driveId)
    .where("trashedAt", "is", null)
    .where(visible(actor.rights))
    .execute();
  if (files.length === 0) return files;

  const action = actionOf(row);
  const { type } = action;
  const problem = await problemOf(db, actor, row);
  const to = !problem && action.type === "move" ? await requireDestination(tree, action) : undefined;
  const objection = to
    ? await objectionsToMoving(tree, files, to)
    : action.type === "tag"
      ? await objectionsToTagging(db, pageIds, action.tags)
      : await objectionsToAsking(db, row.id);
  const runs = files.map((file): Tables["automationRuns"] => {
    const mayAct = type === "ask" || atLeast(actor.rights.get(file.scopeId), "editor");
    const why = mayAct ? objection(file) : `${actor.author.name} cannot edit it.`;
    const state = problem ? "failed" : why ? "skipped" : type === "ask" ? "waiting" : "done";
    const reason = problem || why || null;
    return {
      id: newId(),
      automationId: row.id,
      pageId: file.id,
      at: Date.now(),
      type,
      state,
      reason,
      runId: null,
    };
  });
  await db.insertInto("automationRuns").values(runs).execute();
  const chosen = files.filter((_, index) => runs[index]?.state === "done");
  if (action.type === "tag") await editLabels(tree, chosen, { addTags: action.tags });
  if (to) await movePages(tree, chosen, to);
  const waiting = runs.filter(({ state }) => state === "waiting").map(({ id }) => id);
  await addJobs(db, ASK_JOB, waiting);
  return files;
}

async function automate(services: Services, pageIds: string[]): Promise<void> {
  const { db, bus, jobs } = services;
  const pages = db.selectFrom("pages").where("id", "in", pageIds).where("trashedAt", "is", null);
  const rows = await db
    .selectFrom("automations")
    .selectAll()
    .where("driveId", "in", pages.select("driveId"))
    .where("since", "is not", null)
    .orderBy("createdAt")
    .orderBy("id")
    .execute();
  if (rows.length === 0) return;
  const all = await pages.selectAll().execute();
  const above = await lineages(db, all);
  const files = all.filter(({ id }) => above.get(id)?.[0]?.title !== ATTACHMENTS_FOLDER);

  // Every search sees the files as they came, so one automation's tag or move sets off no other.
  const matches = new Map<AutomationRow, string[]>();
  for (const row of rows) {
    const actor = await actorOf(db, row);
    const fresh = files
      .filter(({ driveId, createdAt }) => driveId === row.driveId && createdAt >= (row.since ?? 0))
      .filter(({ scopeId }) => actor.rights.has(scopeId))
      .map(({ id }) => id);
    if (fresh.length > 0)
      matches.set(row, await matchesQuery({ ...services, actor }, row.driveId, row.query, fresh));
  }
  const [first] = matches.keys();
  if (!first) return;

  // One transaction, or a search repeated after a crash would see what some of them had done.
  const acted = await changeTree({ ...services, actor: await actorOf(db, first) }, async (tree) => {
    const touched: PageRow[] = [];
    for (const [{ id, query }, matched] of matches) {
      const row = await findAutomation(tree.db, id);
      if (matched.length === 0 || !row?.since || row.query !== query) continue;
      touched.push(...(await act({ ...tree, actor: await actorOf(tree.db, row) }, row, matched)));
    }
    return touched;
  });
  await announceFiles(bus, acted);
  jobs.wake(ASK_JOB);
}

/** Runs a drive's automations on each file that has been indexed for the first time. */
export const automateJob = (services: Services): JobKind => ({
  name: "automate",
  concurrency: 1,
  batch: 100,
  attempts: 5,
  run: (pageIds) => automate(services, pageIds),
});
