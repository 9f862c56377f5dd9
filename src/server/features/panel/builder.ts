/**
 * The page builder: plan, mutate, verify, fix. A turn enters it by what it does, in any language: it plans a page,
 * creates a document or works on a block. From then on the builder itself runs the pages after every change, and
 * tells the model what is wrong.
 */
import { z } from "zod";
import type { Build } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { pageUrl } from "../../../shared/links.ts";
import type { Verdict } from "../../agent/loop.ts";
import { callsOf, type Entry } from "../../agent/transcript.ts";
import { changesOf } from "../conversations/changes.ts";
import type { Run } from "../conversations/run.ts";
import { argumentsOf } from "../conversations/tools.ts";
import { escapeText } from "../transfer/markdown.ts";
import { type Building, type Item, itemsOf, problemsOf } from "./checklist.ts";
import { Plan, planTool } from "./plan.ts";
import { verify } from "./verify.ts";

const STEPS = LIMITS.panel.buildSteps;
const Failure = z.object({ error: z.object({ message: z.string() }) });

/** What the last step planned, and how its tries at blocks went. Undefined if it had to do with neither. */
function readStep(run: Run, transcript: Entry[]): Pick<Building, "plan" | "refused"> | undefined {
  const at = transcript.findLastIndex(({ role }) => role === "assistant");
  let step: Pick<Building, "plan" | "refused"> | undefined;
  for (const [index, { toolName, input }] of callsOf(transcript[at]).entries()) {
    const result = transcript[at + 1 + index];
    if (result?.role !== "tool") continue;
    const tool = run.services.runs.tools.find(({ name }) => name === toolName);
    if (toolName === planTool.name && !result.failed) {
      step = { ...step, plan: Plan.parse(argumentsOf(planTool, Object(input))) };
    } else if (tool?.group === "blocks" && tool.effect === "write") {
      const refused = result.failed
        ? Failure.safeParse(JSON.parse(result.text)).data?.error.message
        : undefined;
      step = { ...step, refused: step?.refused ?? refused };
    }
  }
  return step;
}

function show(run: Run, building: Building, phase: Build["phase"]): Promise<void> {
  const { id: runId, progress } = run.record;
  const page = building.pages.at(-1);
  const items = itemsOf(building).map(({ label, type, state, problem }) => ({ label, type, state, problem }));
  const title = page?.title ?? building.plan?.title ?? "";
  const step = progress.spent.steps - building.before;
  run.tell({ name: "build", data: { runId, title, pageId: page?.id, phase, step, steps: STEPS, items } });
  return run.commit();
}

const forModel = ({ state: _, ...item }: Item): string => JSON.stringify(item);

function lastWords({ pages }: Building, problems: Item[], opening: string): string {
  const lines = problems.map(
    ({ type, label, problem = "" }) =>
      `- ${type}${label && ` “${escapeText(label)}”`}: ${escapeText(problem)}`,
  );
  const links = pages.map(({ id, title }) => `[${escapeText(title)}](${pageUrl(id)})`).join(", ");
  const verdict =
    problems.length > 0
      ? `This is still wrong${links && ` in ${links}`}:\n\n${lines.join("\n")}`
      : `The last check${links && ` of ${links}`} found nothing wrong.`;
  return opening + verdict;
}

export async function reviewBuild(run: Run, transcript: Entry[], finished: boolean): Promise<Verdict> {
  const { record, services } = run;
  const { progress } = record;
  const step = readStep(run, transcript);
  const changes = await changesOf(services.db, record.id);
  const building: Building = {
    before: progress.spent.steps - 1,
    pages: [],
    changes: 0,
    told: [],
    insisted: [],
    ...progress.building,
    ...step,
  };
  if (changes.length > building.changes) {
    if (progress.building) await show(run, building, "verify");
    building.pages = await verify(run.context(await run.reach()), changes);
    building.changes = changes.length;
  }
  if (!progress.building && !step && building.pages.length === 0) return undefined;
  progress.building = building;

  const left = STEPS - (progress.spent.steps - building.before);
  const problems = problemsOf(building, finished || left <= 0);
  const lines = problems.map(forModel);
  // The model gets one more try at each problem. A search may rightly be empty, until the files come.
  const heard = finished ? building.insisted : building.told;
  const isNews = lines.some((line) => !heard.includes(line));
  if (left <= 0 || (finished && !isNews)) {
    await show(run, building, problems.length > 0 ? "unfinished" : "done");
    if (finished && problems.length === 0) return undefined;
    const opening = left <= 0 ? `The build stopped at its limit of ${STEPS} steps. ` : "";
    return { last: lastWords(building, problems, opening) };
  }
  heard.splice(0, heard.length, ...lines);
  await show(run, building, problems.length > 0 ? "fix" : building.pages.length > 0 ? "mutate" : "plan");
  if (!isNews) return undefined;
  return {
    note: `[The workspace has run the page, and it is not right yet:
${lines.join("\n")}
Fix these, with update_page_block where there is a blockId. For an empty search, use fewer or other words (list_files shows what there is), and check the block's bucketId. If something cannot be fixed or is meant to be empty, say so. Steps left: ${left}.]`,
  };
}
