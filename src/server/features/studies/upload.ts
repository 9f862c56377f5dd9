import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { z } from "zod";
import { ConfigId, StudyKeys } from "../../../shared/studies/configs.ts";
import type { Problem } from "../../../shared/studies/format/problems.ts";
import type { Study } from "../../../shared/studies/study.ts";
import { atLeast } from "../../access/rights.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { Id, Metadata, Title } from "../fields.ts";
import { Path, placeFile } from "../files/place.ts";
import { releaseBlobs, type Stored, storeBytes, withBlobKeys } from "../files/store.ts";
import { type Context, parseInput } from "../operation.ts";
import { requirePage } from "../pages/queries.ts";
import { changeText } from "../pages/text.ts";
import { restorePage } from "../pages/trash.ts";
import { addPage, changeTree, requireDestination, type TreeContext } from "../pages/tree.ts";
import { compileSource, requireCompiled } from "./compiling.ts";
import { addVersion, findStudy, requireStudy, sealKeys, updateStudy } from "./configs.ts";

export const Source = z.string().describe("The study's YAML.");
export const HtmlFiles = z
  .record(z.string(), z.string())
  .describe(
    "The text of each file that an html component's src names, by its path below the study's folder.",
  );

export const Upload = z.object({
  source: Source,
  configId: ConfigId.optional().describe(
    "A study that has this id is updated. A hash of the study otherwise.",
  ),
  driveId: Id.optional().describe("Where a new study goes; Your Pages otherwise."),
  title: Title.optional().describe("A new study's title; its config id otherwise."),
  files: HtmlFiles.optional(),
  metadata: Metadata.optional(),
  keys: StudyKeys.optional(),
});
type Upload = z.infer<typeof Upload>;

export const idTaken = (configId: string): Refusal =>
  new Refusal("conflict", `Another study has the id “${configId}”. Choose a different one.`);

/** Never starts with a hyphen, which a command line would read as a flag. */
const hashId = (text: string): string =>
  createHash("sha256").update(text).digest().subarray(0, 12).toString("base64url").replace(/^-/, "_");

/** The id to upload under, and the study of the actor's that already has it. */
async function claim(
  tree: TreeContext,
  study: Study,
  asked?: string,
): Promise<{ configId: string; id?: string }> {
  const json = JSON.stringify(study);
  // Two people may well upload the same example.
  const candidates = asked ? [asked] : [hashId(json), hashId(json + tree.actor.userId)];
  for (const configId of candidates) {
    const found = await findStudy(tree.db, configId);
    if (!found) return { configId };
    const { scopeId } = await tree.db
      .selectFrom("pages")
      .select("scopeId")
      .where("id", "=", found.id)
      .executeTakeFirstOrThrow();
    if (atLeast(tree.actor.rights.get(scopeId), "editor")) return found;
  }
  throw idTaken(candidates[0] ?? "");
}

async function ownDrive({ db, actor }: TreeContext): Promise<string> {
  const drive = await db
    .selectFrom("drives")
    .select("id")
    .where("ownerId", "=", actor.userId)
    .executeTakeFirst();
  return drive?.id ?? notFound("drive");
}

/** The page to upload into: a new one with this text, or the one that has the id, out of the trash if need be. */
async function pageFor(
  tree: TreeContext,
  input: Upload,
  study: Study,
): Promise<{ id: string; configId: string }> {
  const { id, configId } = await claim(tree, study, input.configId);
  const to = await requireDestination(tree, { driveId: input.driveId ?? (await ownDrive(tree)) });
  if (id) await restorePage(tree, await requirePage(tree, id, "editor", { trashed: true }));
  const page = { title: input.title ?? configId, type: "STUDY", content: input.source } as const;
  return { id: id ?? (await addPage(tree, to, page)).id, configId };
}

/** Lints, stores and publishes a study, and gives its id and its warnings. With an error, nothing changes. */
export async function uploadStudy(
  context: Context,
  input: Upload,
): Promise<{ id: string; problems: Problem[] }> {
  const { studyText } = await import("../../../shared/studies/compile.ts");
  const source = studyText(input.source);
  const { files = {}, metadata } = input;
  const compiled = await compileSource(context, source, { files });
  const study = requireCompiled(context, compiled);

  const id = await withBlobKeys(context, compiled.used.length, async (keys) => {
    const stored: (Stored & { path: string[] })[] = [];
    for (const [index, name] of compiled.used.entries()) {
      const bytes = Readable.from([Buffer.from(files[name] ?? "")]);
      stored.push({ path: parseInput(Path, name), ...(await storeBytes(context, keys[index] ?? "", bytes)) });
    }
    return changeTree(context, async (tree) => {
      const { id, configId } = await pageFor(tree, { ...input, source }, study);
      for (const { path, ...content } of stored) {
        const { used } = await placeFile(
          tree,
          { parentId: id, path },
          { ...content, mediaType: "text/html" },
        );
        if (!used) await releaseBlobs(tree.db, [content.blobKey]);
      }
      const row = await requireStudy(tree, id, "editor");
      await updateStudy(tree, row, {
        configId,
        published: await addVersion(tree.db, id, source, study),
        open: 1,
        metadata: metadata && JSON.stringify(metadata),
        sealedKeys: sealKeys(context.vault, row, input.keys),
      });
      return id;
    });
  });
  const { text, version } = await context.documents.read(id);
  if (text !== source) await changeText(context, id, { baseVersion: version, edit: () => source });
  return { id, problems: compiled.problems };
}
