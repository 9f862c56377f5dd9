import { z } from "zod";
import { Automation, type AutomationAction, AutomationRun } from "../../../shared/automations.ts";
import { LibraryResults } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { newId } from "../../platform/ids.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, listOf, Paging, Title, whole } from "../fields.ts";
import { describeItems } from "../library/items.ts";
import { Tags } from "../library/labels.ts";
import { type Context, Nothing, operation } from "../operation.ts";
import { changeTree, type TreeContext } from "../pages/tree.ts";
import { portable } from "../search/find.ts";
import { changeAutomation } from "./changes.ts";
import { describeAutomation, listRuns } from "./describe.ts";
import { type AutomationRow, actionOf, requireAction, requireAutomation } from "./records.ts";

const Query = z
  .string()
  .trim()
  .max(LIMITS.search.queryChars)
  .describe(
    'A short library search, such as "PDFs about invoices". It goes by words and filters, not by meaning. Empty matches every new file.',
  );

const Action = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tag"), tags: Tags.min(1) }),
  z.object({ type: z.literal("move"), parentId: Id.describe("A folder in the same bucket.") }),
  z.object({
    type: z.literal("ask"),
    agentId: Id,
    prompt: z.string().trim().min(1).max(LIMITS.automations.promptChars).describe("It comes with the file."),
  }),
]);

const Saved = Automation.extend({ note: z.string().optional() });
const LEFT_OFF = "It was saved turned off. A person has to turn it on, in the drive's Automations.";

/** The tool that an agent would need to do each action itself. None lets it start turns that outlast its own. */
const TOOL_OF: Record<AutomationAction["type"], string | undefined> = {
  tag: "update_files",
  move: "move_files",
  ask: undefined,
};

/** Whoever decides what an automation does lends it their rights, so nobody can borrow another's. */
async function authorize(
  tree: TreeContext,
  driveId: string,
  action: AutomationAction,
  since: number | null,
): Promise<Pick<AutomationRow, "action" | "since" | "ownerId" | "keyScopes" | "keyId" | "confined">> {
  const { actor, turn } = tree;
  await requireAction(tree, driveId, action);
  const tool = TOOL_OF[action.type];
  const mayRun = !turn || (tool !== undefined && turn.hasTool?.(tool));
  return {
    action: JSON.stringify(action),
    since: mayRun ? since : null,
    ownerId: actor.userId,
    keyScopes: actor.keyScopes ? JSON.stringify(actor.keyScopes) : null,
    keyId: actor.keyId ?? null,
    confined: turn ? 1 : 0,
  };
}

async function saved(
  context: Context,
  row: AutomationRow,
  wantedOn: boolean,
): Promise<z.infer<typeof Saved>> {
  const note = wantedOn && row.since === null ? LEFT_OFF : undefined;
  return { ...(await describeAutomation(context, row)), note };
}

export const automationOperations = [
  operation({
    name: "list_automations",
    description: "Lists a bucket's automations, in the order that they run.",
    group: "library",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/automations",
    input: z.object({ bucketId: Id }),
    output: listOf(Automation),
    async handler(context, { bucketId }) {
      await requireDrive(context, bucketId, "viewer");
      const rows = await context.db
        .selectFrom("automations")
        .selectAll()
        .where("driveId", "=", bucketId)
        .orderBy("createdAt")
        .orderBy("id")
        .execute();
      return whole(await Promise.all(rows.map((row) => describeAutomation(context, row))));
    },
  }),
  operation({
    name: "preview_automation",
    description: "Counts the present files that an automation's query would match, and gives the latest few.",
    group: "files",
    effect: "read",
    route: "GET /api/buckets/{bucketId}/automations/preview",
    input: z.object({ bucketId: Id, query: Query.default("") }),
    output: LibraryResults,
    async handler(context, { bucketId: driveId, query }) {
      const { actor, search } = context;
      await requireDrive(context, driveId);
      await search.catchUpUnlessFarBehind();
      const { ids, ...found } = await search.queries.run("sampleMatches", query, {
        actor: portable(actor),
        driveId,
      });
      return { ...whole(await describeItems(context, ids)), ...found };
    },
  }),
  operation({
    name: "create_automation",
    description:
      "From now on, when a new file in a bucket matches a search: tags it, moves it, or asks an agent about it. It runs once for each file, with your rights. Files that are there already are left alone.",
    group: "library",
    effect: "write",
    route: "POST /api/buckets/{bucketId}/automations",
    status: 201,
    input: z.object({
      bucketId: Id,
      name: Title,
      query: Query,
      action: Action,
      enabled: z.boolean().default(true),
    }),
    output: Saved,
    async handler(context, { bucketId: driveId, name, query, action, enabled }) {
      const row = await changeTree(context, async (tree) => {
        const createdAt = Date.now();
        const authority = await authorize(tree, driveId, action, enabled ? createdAt : null);
        const into = { id: newId(), driveId, name, query, createdAt, ...authority };
        await changeAutomation(tree, into, { into });
        return into;
      });
      return saved(context, row, enabled);
    },
  }),
  operation({
    name: "update_automation",
    description:
      "Changes an automation, or turns it on or off. Once you change its query or action or turn it on, it runs with your rights.",
    group: "library",
    effect: "write",
    route: "PATCH /api/automations/{automationId}",
    input: z.object({
      automationId: Id,
      name: Title.optional(),
      query: Query.optional(),
      action: Action.optional(),
      enabled: z.boolean().optional(),
    }),
    output: Saved,
    async handler(context, { automationId, ...edit }) {
      const { into, enabled } = await changeTree(context, async (tree) => {
        const from = await requireAutomation(tree, automationId, "editor");
        const { name = from.name, query = from.query, enabled = from.since !== null } = edit;
        const action = edit.action ?? actionOf(from);
        const since = enabled ? (from.since ?? Date.now()) : null;
        const decides = edit.enabled || query !== from.query || JSON.stringify(action) !== from.action;
        const authority = decides ? await authorize(tree, from.driveId, action, since) : { since };
        const into = { ...from, name, query, ...authority };
        await changeAutomation(tree, into, { from, into });
        return { into, enabled };
      });
      return saved(context, into, enabled);
    },
  }),
  operation({
    name: "delete_automation",
    description: "Deletes an automation and its log. What it has done stays.",
    group: "destructive",
    effect: "destructive",
    route: "DELETE /api/automations/{automationId}",
    input: z.object({ automationId: Id }),
    output: Nothing,
    async affects(context, { automationId }) {
      const { name } = await requireAutomation(context, automationId, "editor");
      return `Delete the automation “${name}” and its log?`;
    },
    async handler(context, { automationId }) {
      await changeTree(context, async (tree) => {
        const from = await requireAutomation(tree, automationId, "editor");
        await changeAutomation(tree, from, { from });
      });
      return {};
    },
  }),
  operation({
    name: "list_automation_runs",
    description: "Lists what an automation has done to the files that you can open, newest first.",
    group: "library",
    effect: "read",
    route: "GET /api/automations/{automationId}/runs",
    input: z.object({ automationId: Id, cursor: Paging.cursor, limit: Paging.limit.unwrap().default(50) }),
    output: listOf(AutomationRun),
    async handler(context, { automationId, ...paging }) {
      return listRuns(context, await requireAutomation(context, automationId, "viewer"), paging);
    },
  }),
] as const;
