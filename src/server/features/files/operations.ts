import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Page } from "../../../shared/pages.ts";
import { Refusal } from "../../platform/errors.ts";
import { gathering } from "../../platform/gather.ts";
import { limitedBody } from "../../platform/limited.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id, Title } from "../fields.ts";
import { type HttpContext, operation } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { requirePage } from "../pages/queries.ts";
import { changeTree } from "../pages/tree.ts";
import { breathe } from "../transfer/breathe.ts";
import {
  type Content,
  childNamed,
  findPlace,
  Modified,
  Path,
  placeFile,
  placeFolder,
  type Target,
} from "./place.ts";
import { currentVersion, mediaTypeOf, releaseBlobs, storeBytes, withBlobKeys } from "./store.ts";

interface Arrival {
  context: HttpContext;
  target: Target;
  content: Content;
}

/** Files that arrive together share a commit. One that is refused has changed nothing, so the others go on. */
const placeTogether = gathering(async (_, arrivals: Arrival[]) => {
  const results: (string | Refusal)[] = [];
  const [first] = arrivals;
  if (!first) return results;
  await changeTree(first.context, async (tree) => {
    for (const { context, target, content } of arrivals) {
      try {
        const { pageId, used } = await placeFile({ ...tree, actor: context.actor }, target, content);
        if (!used) await releaseBlobs(tree.db, [content.blobKey]);
        results.push(pageId);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        results.push(error);
      }
    }
  });
  return results;
});

async function upload(context: HttpContext, target: Target, modifiedAt: number | undefined): Promise<Page> {
  const { http } = context;
  await findPlace(context, target);
  const chunks = limitedBody(http, LIMITS.fileBytes, "A file");
  const pageId = await withBlobKeys(context, 1, async ([key = ""]) => {
    const stored = await storeBytes(context, key, chunks);
    const mediaType = await mediaTypeOf(target.path.at(-1) ?? "", http.header("content-type"));
    const placed = await placeTogether(context.db, {
      context,
      target,
      content: { ...stored, mediaType, modifiedAt },
    });
    if (placed instanceof Refusal) throw placed;
    return placed;
  });
  return describePage(context, pageId);
}

const parentId = Id.optional().describe("The page that paths start at; the top of the drive otherwise.");

export const fileOperations = [
  operation({
    name: "put_file",
    description:
      "Stores the request's body as the FILE at a path in a drive, making the folders that are missing. A file that is already there gets a new version, unless the bytes are the same. For a large file, see create_upload.",
    group: "files",
    effect: "write",
    route: "PUT /api/drives/{driveId}/files/{path}",
    status: 201,
    body: "bytes",
    input: z.object({ driveId: Id, path: Path, parentId, modified: Modified.optional() }),
    output: Page,
    handler: (context, { modified, ...target }) => upload(context, target, modified),
  }),
  operation({
    name: "put_folder",
    description: "Gives the folder at a path in a drive, making it and those above it if they are missing.",
    group: "files",
    effect: "write",
    route: "PUT /api/drives/{driveId}/folders/{path}",
    input: z.object({ driveId: Id, path: Path }),
    output: Page,
    handler: async (context, { driveId, path }) =>
      describePage(context, await changeTree(context, (tree) => placeFolder(tree, driveId, path))),
  }),
  operation({
    name: "attach_file",
    description: "Stores the request's body as a new FILE under a page, whose access it shares.",
    group: "files",
    effect: "write",
    route: "POST /api/pages/{pageId}/attachments",
    status: 201,
    body: "bytes",
    input: z.object({ pageId: Id, name: Title, modified: Modified.optional() }),
    output: Page,
    handler: (context, { pageId, name, modified }) =>
      upload(context, { parentId: pageId, path: [name], attach: true }, modified),
  }),
  operation({
    name: "look_up_files",
    description:
      "Gives, in order, the size and SHA-256 of the file at each path, or null where there is none, so that a client can skip what has not changed.",
    group: "files",
    effect: "read",
    route: "POST /api/drives/{driveId}/file-lookups",
    input: z.object({ driveId: Id, parentId, paths: z.array(z.string()).max(LIMITS.listItems) }),
    output: z.object({
      files: z.array(z.object({ id: z.string(), size: z.number().int(), sha256: z.string() }).nullable()),
    }),
    async handler(context, { driveId, parentId, paths }) {
      if (parentId) await requirePage(context, parentId, "viewer");
      else await requireDrive(context, driveId);
      const known = new Map<string, string | undefined>();
      const find = async (path: string[], isFile: boolean): Promise<string | undefined> => {
        const key = `${isFile}/${path.join("/")}`;
        if (!known.has(key)) {
          const above = path.length > 1 ? await find(path.slice(0, -1), false) : (parentId ?? null);
          const title = path.at(-1) ?? "";
          if (above === undefined) return undefined;
          known.set(key, await childNamed(context, { driveId, parentId: above }, title, isFile));
        }
        return known.get(key);
      };
      const files = [];
      for (const text of paths) {
        const path = Path.safeParse(text).data;
        const id = path && (await find(path, true));
        const version = id ? await currentVersion(context.db, id) : undefined;
        files.push(version ? { id: version.pageId, size: version.size, sha256: version.sha256 } : null);
        await breathe();
      }
      return { files };
    },
  }),
] as const;
