import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Page } from "../../../shared/pages.ts";
import { visible, withCurrentRights } from "../../access/rights.ts";
import { Refusal } from "../../platform/errors.ts";
import { limitedBody } from "../../platform/limited.ts";
import { markStale } from "../../platform/stale.ts";
import { Id, Title } from "../fields.ts";
import { type Context, type HttpContext, operation } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { requirePage } from "../pages/queries.ts";
import {
  addPage,
  changeTree,
  checkDepth,
  type Destination,
  requireDestination,
  type TreeContext,
  updatePages,
} from "../pages/tree.ts";
import { Download } from "../replies.ts";
import { fileResponse } from "./download.ts";
import { addVersions, currentVersion, mediaTypeOf, storeBytes, withBlobKeys } from "./store.ts";

type Reader = Pick<Context, "db" | "actor">;

/** The FILE page that gets a new version, or else where to make one, and the folders to make first. */
type Target = { pageId: string } | { to: Destination; folders: string[] };

const Segment = Title.refine((name) => name !== "." && name !== "..", "must not be . or ..");
const Path = z
  .string()
  .transform((path) => path.split("/"))
  .pipe(z.array(Segment).max(LIMITS.treeDepth));

async function follow(context: Reader, driveId: string, path: string[]): Promise<Target> {
  let parentId: string | null = null;
  let found = 0;
  for (const title of path) {
    const isLast = found === path.length - 1;
    const page: { id: string } | undefined = await context.db
      .selectFrom("pages")
      .select("id")
      .where("title", "=", title)
      .where("driveId", "=", driveId)
      .where("parentId", parentId ? "=" : "is", parentId)
      .where("type", isLast ? "=" : "!=", "FILE")
      .where("trashedAt", "is", null)
      .where(visible(context.actor.rights))
      .orderBy("createdAt")
      .orderBy("id")
      .executeTakeFirst();
    if (!page) break;
    if (isLast) return { pageId: (await requirePage(context, page.id, "editor")).id };
    parentId = page.id;
    found++;
  }
  return { to: await requireDestination(context, { driveId, parentId }), folders: path.slice(found, -1) };
}

async function nextVersion(
  tree: TreeContext,
  target: Target,
  title: string,
): Promise<{ pageId: string; number: number }> {
  if ("pageId" in target) {
    const page = await requirePage(tree, target.pageId, "editor");
    await updatePages(tree.db, [page], { updatedAt: Date.now() });
    await markStale(tree.db, [page.id]);
    tree.touch(page.driveId, page.scopeId);
    return { pageId: page.id, number: (await currentVersion(tree.db, page.id)).number + 1 };
  }
  let { to } = target;
  for (const folder of target.folders) {
    const { id } = await addPage(tree, to, { title: folder, type: "FOLDER" });
    to = { ...to, parentId: id, depth: to.depth + 1 };
  }
  return { pageId: (await addPage(tree, to, { title, type: "FILE" })).id, number: 1 };
}

/** `find` runs before a byte is read, to refuse early, and again as the page is committed. */
async function upload(
  context: HttpContext,
  name: string,
  find: (reader: Reader) => Promise<Target>,
): Promise<Page> {
  const { http, actor } = context;
  const early = await find(context);
  if ("to" in early) checkDepth(early.to.depth + early.folders.length);
  const chunks = limitedBody(http, LIMITS.fileBytes, "A file");
  const pageId = await withBlobKeys(context, 1, async ([key = ""]) => {
    const stored = await storeBytes(context, key, chunks);
    const mediaType = await mediaTypeOf(name, http.header("content-type"));
    return changeTree(context, async (tree) => {
      const version = await nextVersion(tree, await find(await withCurrentRights(tree)), name);
      await addVersions(tree.db, actor.author.id, [{ ...stored, ...version, mediaType }]);
      return version.pageId;
    });
  });
  return describePage(context, pageId);
}

export const fileOperations = [
  operation({
    name: "put_file",
    description:
      "Stores the request's body as the FILE at a path in a drive, making the folders that are missing. A file that is already there gets the new bytes, and its old ones stay stored.",
    group: "files",
    effect: "write",
    route: "PUT /api/drives/{driveId}/files/{path}",
    status: 201,
    body: "bytes",
    input: z.object({ driveId: Id, path: Path }),
    output: Page,
    handler: (context, { driveId, path }) =>
      upload(context, path.at(-1) ?? "", (reader) => follow(reader, driveId, path)),
  }),
  operation({
    name: "attach_file",
    description: "Stores the request's body as a new FILE under a page, whose access it shares.",
    group: "files",
    effect: "write",
    route: "POST /api/pages/{pageId}/attachments",
    status: 201,
    body: "bytes",
    input: z.object({ pageId: Id, name: Title }),
    output: Page,
    handler: (context, { pageId, name }) =>
      upload(context, name, async (reader) => ({
        to: await requireDestination(reader, { parentId: pageId }),
        folders: [],
      })),
  }),
  operation({
    name: "download_file",
    description: "Gives the bytes of a FILE page. Honours If-None-Match.",
    group: "files",
    effect: "read",
    route: "GET /api/pages/{pageId}/file",
    input: z.object({
      pageId: Id,
      download: z.boolean().default(false).describe("Has a browser save it, even if it could show it."),
    }),
    output: Download,
    async handler(context, { pageId, download }) {
      const { title, type } = await requirePage(context, pageId, "viewer");
      if (type !== "FILE") throw new Refusal("invalid", `Only a FILE has bytes; this page is a ${type}.`);
      return fileResponse(context.blobs, await currentVersion(context.db, pageId), {
        name: title,
        download,
        ifNoneMatch: context.http.header("if-none-match"),
      });
    },
  }),
] as const;
