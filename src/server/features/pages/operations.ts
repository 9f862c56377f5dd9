import { z } from "zod";
import { hasText } from "../../../shared/page-types.ts";
import { Page, PageType, TreeItem } from "../../../shared/pages.ts";
import { isoTime } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { Id, listOf, Paging, Title } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { Events, Feed } from "../replies.ts";
import { Problems, problemsOf } from "../studies/compiling.ts";
import { describePage, listChildren } from "./describe.ts";
import { requirePage } from "./queries.ts";
import { changeText, mayRead } from "./text.ts";
import { addPage, changeTree, movePage, renamePage, requireDestination, type TreeContext } from "./tree.ts";

async function withText(context: Context, page: Page): Promise<Page> {
  if (!hasText(page.type) || !mayRead(context)) return page;
  const { text, version } = await context.documents.read(page.id);
  // The page's own time follows its edits only once they are indexed.
  const stale = await context.db
    .selectFrom("stale")
    .select("at")
    .where("id", "=", page.id)
    .executeTakeFirst();
  return { ...page, content: text, version, updatedAt: stale ? isoTime(stale.at) : page.updatedAt };
}

class Rehearsed extends Error {}

/** Tries a change to the tree and takes it back, so that a refusal comes before anything else is written. */
async function rehearse(context: Context, change: (tree: TreeContext) => Promise<void>): Promise<void> {
  await changeTree(context, async (tree) => {
    await change(tree);
    throw new Rehearsed();
  }).catch((error: unknown) => {
    if (!(error instanceof Rehearsed)) throw error;
  });
}

export const pageOperations = [
  operation({
    name: "list_pages",
    description:
      "Lists the pages directly under a parent, or at the top of a drive. List a page with hasChildren to go deeper.",
    group: "read",
    effect: "read",
    route: "GET /api/drives/{driveId}/pages",
    input: z.object({
      driveId: Id,
      parentId: Id.nullish(),
      type: PageType.optional().describe("Only pages of this type."),
      maxFiles: z
        .number()
        .int()
        .min(0)
        .optional()
        .describe("If there are more files than this, lists none and counts them."),
      ...Paging,
    }),
    output: listOf(TreeItem).extend({ filesLeftOut: z.number().int().optional() }),
    handler: listChildren,
  }),
  operation({
    name: "create_page",
    description:
      "Creates a page at the top of a drive, or under parentId. A DOCUMENT holds Markdown; link to a page as [Title](/p/ID). A TASK_LIST starts empty: fill it with update_task. A STUDY holds an experiment as YAML.",
    group: "write",
    effect: "write",
    route: "POST /api/pages",
    status: 201,
    input: z.object({
      driveId: Id,
      title: Title,
      type: PageType.exclude(["FILE"]).default("DOCUMENT"),
      parentId: Id.nullish(),
      content: z.string().optional().describe("A document's first text."),
      queryText: z
        .string()
        .optional()
        .describe(
          'A short library search, such as "beach photos", never a whole request. The document gets a live block of its results.',
        ),
      bucketId: Id.optional().describe("The bucket that queryText searches; driveId when absent."),
    }),
    output: Page.extend({ problems: Problems }),
    async handler(context, { queryText, bucketId, ...input }) {
      if (queryText?.trim()) {
        if (input.type !== "DOCUMENT") throw new Refusal("invalid", "Only a DOCUMENT takes queryText.");
        const { withQueryBlock } = await import("../blocks/query-text.ts");
        input.content = await withQueryBlock(context, {
          ...input,
          queryText,
          bucketId: bucketId ?? input.driveId,
        });
      }
      const { id, version } = await changeTree(context, async (tree) =>
        addPage(tree, await requireDestination(tree, input), input),
      );
      const described = await describePage(context, id);
      const page = { ...described, ...(await problemsOf(context, described)) };
      // A model has just written the text, and need not read it back.
      return context.turn ? { ...page, version } : withText(context, { ...page, version });
    },
  }),
  operation({
    name: "show_page",
    description: "Gives a page, with a document's text and the version that names it.",
    group: "pages",
    effect: "read",
    route: "GET /api/pages/{pageId}",
    input: z.object({
      pageId: Id,
      trashed: z.boolean().default(false).describe("Also find it in the trash."),
      content: z.boolean().default(true).describe("False leaves out a document's text and version."),
    }),
    output: Page,
    async handler(context, { pageId, trashed, content }) {
      const page = await describePage(context, pageId, { trashed });
      return content ? withText(context, page) : page;
    },
  }),
  operation({
    name: "edit_page",
    description:
      "Renames, moves or rewrites a page. New content merges with what others have typed since baseVersion; if they changed the same words, nothing changes and the answer is 409 with the current content and version.",
    group: "pages",
    effect: "write",
    route: "PATCH /api/pages/{pageId}",
    input: z.object({
      pageId: Id,
      title: Title.optional(),
      parentId: Id.nullish().describe("The new parent; null for the top of the drive."),
      driveId: Id.optional().describe("The drive to move to the top of."),
      beforeId: Id.nullish().describe("The sibling to go before; last when absent."),
      content: z.string().optional(),
      baseVersion: z.string().optional().describe("The version that content was made from."),
      idempotencyKey: z
        .string()
        .max(200)
        .optional()
        .describe("Makes a retry safe. The Idempotency-Key header works too."),
    }),
    output: Page,
    async handler(
      context,
      { pageId, title, parentId, driveId, beforeId, content, baseVersion, idempotencyKey },
    ) {
      const arrange = async (tree: TreeContext): Promise<void> => {
        const page = await requirePage(tree, pageId, "editor");
        if (title !== undefined) await renamePage(tree, page, title);
        const leavesDrive = driveId !== undefined && driveId !== page.driveId;
        if (parentId !== undefined) await movePage(tree, page, { driveId, parentId, beforeId });
        else if (leavesDrive || beforeId)
          await movePage(tree, page, { driveId, parentId: leavesDrive ? null : page.parentId, beforeId });
      };
      const moves = [parentId, driveId, beforeId].some((field) => field !== undefined);
      if (content !== undefined) {
        if (baseVersion === undefined)
          throw new Refusal(
            "invalid",
            "content needs baseVersion: the version that came with the text you changed.",
          );
        if (moves) await rehearse(context, arrange);
        await changeText(context, pageId, {
          baseVersion,
          edit: () => content,
          idempotencyKey: idempotencyKey ?? context.http.header("idempotency-key")?.slice(0, 200),
        });
      }
      if (content === undefined || moves || title !== undefined) await changeTree(context, arrange);
      return withText(context, await describePage(context, pageId));
    },
  }),
  operation({
    name: "watch_tree",
    description:
      "Streams `tree {driveId}` when pages that the caller can open change, `files {driveId}` when what is known of such files does, `conversations` when one of their own does, and `access` when their rights may have.",
    group: "pages",
    effect: "read",
    route: "GET /api/events",
    input: z.object({}),
    output: Events,
    async handler({ bus, actor }) {
      let { rights } = actor;
      let notify = (): void => {};
      return new Feed({
        check(now) {
          ({ rights } = now);
          notify();
        },
        open(sink) {
          notify = () => sink.send("access", {});
          const stop = bus.subscribe("conversations", ({ ownerId }) => {
            if (ownerId === actor.userId) sink.send("conversations", {});
          });
          sink.signal.addEventListener("abort", stop);
          sink.signal.addEventListener("abort", bus.onMissed(["tree", "files"], notify));
          sink.signal.addEventListener(
            "abort",
            bus.onMissed(["conversations"], () => sink.send("conversations", {})),
          );
          for (const topic of ["tree", "files"] as const) {
            const unsubscribe = bus.subscribe(topic, ({ driveId, scopeIds }) => {
              if (scopeIds.some((scopeId) => rights.has(scopeId))) sink.send(topic, { driveId });
            });
            sink.signal.addEventListener("abort", unsubscribe);
          }
        },
      });
    },
  }),
] as const;
