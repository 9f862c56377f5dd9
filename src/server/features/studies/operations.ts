import { z } from "zod";
import {
  ConfigId,
  StudyDetails,
  StudyKeys,
  StudyProblem,
  StudySummary,
} from "../../../shared/studies/configs.ts";
import { visible } from "../../access/rights.ts";
import { Refusal } from "../../platform/errors.ts";
import { Id, listOf, Paging, pageOf } from "../fields.ts";
import { type HttpContext, Nothing, operation } from "../operation.ts";
import { mayRead } from "../pages/text.ts";
import { trashPage } from "../pages/trash.ts";
import { changeTree } from "../pages/tree.ts";
import { compileSource, htmlFiles, requireCompiled } from "./compiling.ts";
import {
  addVersion,
  findStudy,
  requireStudy,
  sealKeys,
  summarizeStudy,
  updateStudy,
  versionHash,
} from "./configs.ts";
import { HtmlFiles, idTaken, Source, Upload, uploadStudy } from "./upload.ts";

export const studyId = Id.describe("The STUDY page's id, or the study's config id.");
const Published = StudySummary.extend({ problems: z.array(StudyProblem).describe("Its warnings.") });

async function summaryOf(context: HttpContext, id: string): Promise<StudySummary> {
  const study = await requireStudy(context, id, "viewer");
  return summarizeStudy(context, study, study.page);
}

export const studyOperations = [
  operation({
    name: "get_study_schema",
    description: "Gives the JSON Schema of a study's YAML, for editors.",
    group: "public",
    effect: "read",
    route: "GET /api/study-schema.json",
    input: z.object({}),
    output: z.looseObject({}),
    handler: async () => ({
      ...(await import("../../../shared/studies/format/study-shape.ts")).studyJsonSchema(),
    }),
  }),
  operation({
    name: "lint_study",
    description: "Gives the errors and warnings of a study's YAML, and stores nothing.",
    group: "studies",
    effect: "read",
    route: "POST /api/studies/lint",
    input: z.object({
      source: Source,
      files: HtmlFiles.optional(),
      studyId: studyId.optional().describe("A study whose page holds the HTML files."),
    }),
    output: z.object({ valid: z.boolean(), problems: z.array(StudyProblem) }),
    async handler(context, { source, files, studyId }) {
      const found = studyId ? await requireStudy(context, studyId, "viewer") : undefined;
      const { study, problems } = await compileSource(context, source, { files, studyId: found?.id });
      return { valid: study !== undefined, problems };
    },
  }),
  operation({
    name: "upload_study",
    description:
      "Lints a study, makes or updates its STUDY page, publishes it and opens it to participants. With an error in it, nothing changes.",
    group: "studies",
    effect: "write",
    route: "POST /api/studies",
    status: 201,
    input: Upload,
    output: Published,
    async handler(context, input) {
      const { id, problems } = await uploadStudy(context, input);
      return { ...(await summaryOf(context, id)), problems };
    },
  }),
  operation({
    name: "list_studies",
    description: "Lists the studies that the caller can open, newest first.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies",
    input: z.object(Paging),
    output: listOf(StudySummary),
    async handler(context, { cursor, limit }) {
      const [, at, id = ""] = /^(\d{1,15})\.(.*)$/.exec(cursor ?? "") ?? [];
      const found = await context.db
        .selectFrom("studies")
        .innerJoin("pages", "pages.id", "studies.id")
        .selectAll("studies")
        .select(["title", "driveId", "scopeId"])
        .where("trashedAt", "is", null)
        .where(visible(context.actor.rights))
        .$if(at !== undefined, (query) =>
          query.where((eb) =>
            eb(eb.refTuple("studies.createdAt", "studies.id"), "<", eb.tuple(Number(at), id)),
          ),
        )
        .orderBy("studies.createdAt", "desc")
        .orderBy("studies.id", "desc")
        .limit(limit + 1)
        .execute();
      const { rows, nextCursor } = pageOf(found, limit, (last) => `${last.createdAt}.${last.id}`);
      return { items: rows.map((row) => summarizeStudy(context, row, row)), nextCursor };
    },
  }),
  operation({
    name: "get_study",
    description: "Gives a study's settings and its published YAML. Its keys are never given.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}",
    input: z.object({ studyId }),
    output: StudyDetails,
    async handler(context, { studyId }) {
      const study = await requireStudy(context, studyId, "viewer");
      const version = await context.db
        .selectFrom("studyVersions")
        .select(["source", "hash"])
        .where("studyId", "=", study.id)
        .where("number", "=", study.published ?? 0)
        .executeTakeFirst();
      const files = [...(await htmlFiles(context, study.id)).keys()];
      let filesChanged = false;
      if (version && files.length > 0) {
        const now = await compileSource(context, version.source, { studyId: study.id });
        filesChanged = !now.study || versionHash(version.source, now.study) !== version.hash;
      }
      return {
        ...summarizeStudy(context, study, study.page),
        source: version?.source ?? null,
        files,
        filesChanged,
      };
    },
  }),
  operation({
    name: "publish_study",
    description:
      "Makes the page's present text the version that new sessions get. A draft opens; a closed study stays closed. Sessions under way keep their version.",
    group: "studies",
    effect: "write",
    route: "POST /api/studies/{studyId}/publish",
    input: z.object({ studyId }),
    output: Published,
    async handler(context, { studyId }) {
      const { id } = await requireStudy(context, studyId, "editor");
      const { text } = await context.documents.read(id);
      const compiled = await compileSource(context, text, { studyId: id });
      const study = requireCompiled(context, compiled);
      await changeTree(context, async (tree) => {
        const row = await requireStudy(tree, id, "editor");
        const published = await addVersion(tree.db, id, text, study);
        await updateStudy(tree, row, { published, open: row.published === null ? 1 : row.open });
      });
      return { ...(await summaryOf(context, id)), problems: mayRead(context) ? compiled.problems : [] };
    },
  }),
  operation({
    name: "update_study",
    description: "Closes or reopens a study, or changes its config id, its keys or its token cap.",
    group: "studies",
    effect: "write",
    route: "PATCH /api/studies/{studyId}",
    input: z.object({
      studyId,
      open: z.boolean().optional().describe("A closed study starts no sessions. Those under way can finish."),
      configId: ConfigId.optional().describe("The old link stops working."),
      keys: StudyKeys.optional(),
      tokenCap: z
        .number()
        .int()
        .min(1)
        .optional()
        .describe("The most tokens that agents spend for one session."),
    }),
    output: StudySummary,
    async handler(context, { studyId, open, configId, keys, tokenCap }) {
      const id = await changeTree(context, async (tree) => {
        const study = await requireStudy(tree, studyId, "editor");
        if (open && study.published === null) throw new Refusal("conflict", "Publish the study first.");
        if (configId && ((await findStudy(tree.db, configId)) ?? study).id !== study.id)
          throw idTaken(configId);
        await updateStudy(tree, study, {
          configId,
          tokenCap,
          open: (open ?? study.open) ? 1 : 0,
          sealedKeys: sealKeys(context.vault, study, keys),
        });
        return study.id;
      });
      return summaryOf(context, id);
    },
  }),
  operation({
    name: "delete_study",
    description: "Moves a study's page to the trash, with its data. It admits nobody until it is restored.",
    group: "studies",
    effect: "destructive",
    route: "DELETE /api/studies/{studyId}",
    input: z.object({ studyId }),
    output: Nothing,
    async handler(context, { studyId }) {
      await changeTree(context, async (tree) =>
        trashPage(tree, (await requireStudy(tree, studyId, "editor")).page),
      );
      return {};
    },
  }),
] as const;
