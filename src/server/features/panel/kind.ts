import { LIMITS } from "../../../shared/limits.ts";
import { PANEL_AGENT } from "../../../shared/turns.ts";
import { barred } from "../../access/actor.ts";
import { TurnFailure } from "../../agent/budget.ts";
import type { Entry } from "../../agent/transcript.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { CONDUCT } from "../agents/roles.ts";
import { askBucket, requireAgentBucket } from "../ask/ask.ts";
import { attachedTo } from "../conversations/attached.ts";
import { today } from "../conversations/briefing.ts";
import { firstWords, historyFor } from "../conversations/history.ts";
import type { Answerer, RunKind } from "../conversations/kind.ts";
import type { RunRecord } from "../conversations/records.ts";
import type { Run } from "../conversations/run.ts";
import type { DriveRow } from "../drives/queries.ts";
import { libraryChoice } from "../intelligence/models.ts";
import { modelFor } from "../models/resolve.ts";
import { type Context, requireAllowed } from "../operation.ts";
import { escapeText } from "../transfer/markdown.ts";
import { reviewBuild } from "./builder.ts";
import { catalogOf } from "./catalog.ts";
import { requireChat } from "./chats.ts";
import { membersOf } from "./mentions.ts";
import { nameByModel } from "./naming.ts";
import { planTool } from "./plan.ts";

const INSTRUCTIONS = `You are the library agent of Coterie, a workspace where people and agents work on the same pages and files. You talk privately with one person, whose name starts each message. ${CONDUCT}

# Files
Find files with list_files and a short search. The person sees its results as thumbnails, so do not list them all again: answer the question, and link the few that matter. A follow-up about files already found is answered from the catalog, or with get_file and get_files_metadata, and needs no new search. Say so when nothing is found.
A tool that trashes or deletes asks the person itself: call it, and do not ask first.

# Pages
When asked for a page, in any words: plan it with plan_page, create it with a short introduction, and add its blocks with add_page_block. To change a page, start with get_page. A block's search, like queryText, is a few words that describe files, never the person's request. The workspace runs the page after every change and tells you what is wrong: fix that before you answer. A build has ${LIMITS.panel.buildSteps} steps, so make several calls in each.`;

async function mentionedPeople({ services, record }: Run, workspaceId: string): Promise<Entry[]> {
  const { mentions = [] } = record.request;
  const members = mentions.length > 0 ? await membersOf(services.db, workspaceId) : [];
  const people = members.filter(({ id }) => mentions.includes(id));
  const text = `[People that the next message mentions. A search for by:"NAME" finds their files.]\n${JSON.stringify(people)}`;
  return people.length > 0 ? [{ role: "user", text }] : [];
}

/** Ends the turn if its asker may no longer use the panel, or the agent has been switched off in its bucket. */
async function bucketOf(record: RunRecord, { db, actor }: Context): Promise<DriveRow> {
  try {
    // The history and the catalog reach the model without any tool.
    requireAllowed(actor, "library", "read");
    await requireChat({ db, actor }, record);
    // Choosing a bucket does not count as having read from it.
    return await requireAgentBucket({ db, actor }, record.request.bucketId ?? notFound("drive"));
  } catch (error) {
    throw error instanceof Refusal ? new TurnFailure("forbidden", error.message) : error;
  }
}

/** The library agent: it searches the bucket that its asker chose, and makes pages in their Your Pages. */
export const panelKind: RunKind<Answerer & { bucket: DriveRow }> = {
  steps: LIMITS.turn.steps,
  statusLines: true,
  review: reviewBuild,
  answered: nameByModel,

  async agent({ services, record }, _, context) {
    const bucket = await bucketOf(record, context);
    const own = await services.db
      .selectFrom("drives")
      .select("id")
      .where("workspaceId", "=", bucket.workspaceId)
      .where("ownerId", "=", record.askerId)
      .executeTakeFirst();
    return {
      id: PANEL_AGENT.id,
      title: PANEL_AGENT.name,
      bucket,
      tools: [...services.runs.tools, planTool].filter(
        ({ group, effect }) => group !== "agents" && !barred(context.actor, group, effect),
      ),
      defaults: { driveId: own?.id, bucketId: bucket.id },
      model: async () =>
        modelFor(services, await libraryChoice(services, "agent"), bucket.id, {
          purpose: "panel",
          userId: record.askerId,
          agentId: PANEL_AGENT.id,
        }),
    };
  },

  async material(run, _, context, { bucket, defaults }) {
    const [history, catalog] = await Promise.all([historyFor(run), catalogOf(run, context)]);
    const place = `# Where you are
The chosen bucket is ${JSON.stringify(bucket.name)} (${bucket.id}). Searches and blocks use it unless you give another.
New pages go to the person's private drive, Your Pages (${defaults.driveId}), unless they ask for another place. list_pages and list_trash look there too, unless you give a driveId.`;
    return {
      system: [INSTRUCTIONS, place],
      history,
      summarise: true,
      notes: [catalog ?? [], today()].flat(),
      attached: async () => [
        ...(await attachedTo(run, context)),
        ...(await mentionedPeople(run, bucket.workspaceId)),
      ],
    };
  },

  async withoutModel(run) {
    const { question, bucketId = "" } = run.record.request;
    const query = firstWords(question.content, LIMITS.search.queryChars).replace(/(?<!\S)@/g, "");
    const { answer, files, total } = await askBucket(run.context(await run.reach()), bucketId, query);
    run.found({ files, total, query, bucketId });
    await run.commit();
    run.say(escapeText(answer.replace(/ \[\d+\]/g, "")));
  },
};
