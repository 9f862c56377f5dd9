import { z } from "zod";
import { EXPORT_FILES, EXPORT_FORMATS, exportName } from "../../../../shared/studies/exports.ts";
import { scratchFolder } from "../../../platform/data-folder.ts";
import { notFound } from "../../../platform/errors.ts";
import { begun, disposition, streamed } from "../../files/download.ts";
import { operation } from "../../operation.ts";
import { Download } from "../../replies.ts";
import { requireStudy } from "../configs.ts";
import { identifiedBy } from "../monitor/sessions.ts";
import { studyId } from "../operations.ts";
import { eraseSession } from "./erase.ts";
import { exportFile } from "./export.ts";

const MEDIA_TYPES = {
  csv: "text/csv; charset=utf-8",
  json: "application/json",
  jsonl: "application/jsonl",
  zip: "application/zip",
};

export const studyDataOperations = [
  operation({
    name: "export_study",
    description:
      "Streams one of a study's data files, or without `file` a zip of all seven. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/export",
    input: z.object({
      studyId,
      file: z.enum(EXPORT_FILES).optional(),
      format: z.enum(EXPORT_FORMATS).default("csv"),
      includeTest: z.boolean().default(false).describe("Adds previews and simulations, marked by `testRun`."),
      bom: z.boolean().default(false).describe("Starts a CSV with the mark that Excel needs to read UTF-8."),
      groupId: z.string().max(500).optional().describe("Only this room's messages, or this workspace."),
    }),
    output: Download,
    async handler(context, { studyId, file, format, includeTest, bom, groupId }) {
      const { id, configId } = await requireStudy(context, studyId, "editor");
      const selection = { db: context.db, studyId: id, configId, includeTest, groupId };
      const encoding = { format, bom, scratch: scratchFolder(context.settings) };
      const headers = (type: keyof typeof MEDIA_TYPES, name: string): Record<string, string> => ({
        "content-type": MEDIA_TYPES[type],
        "content-disposition": disposition("attachment", name),
        "cache-control": "no-store",
      });
      if (file)
        return streamed(
          await begun(exportFile(selection, file, encoding)),
          headers(format, exportName(configId, file, format)),
        );
      const { makeZip } = await import("client-zip");
      const files = EXPORT_FILES.map((each) => ({
        name: exportName(configId, each, format),
        input: exportFile(selection, each, encoding),
      }));
      return streamed(makeZip(files), headers("zip", `${configId}-data.zip`));
    },
  }),
  operation({
    name: "delete_participant",
    description:
      "Deletes a participant's sessions for good, with their answers, events, messages, own chats and own workspaces.",
    group: "studies",
    effect: "destructive",
    route: "DELETE /api/studies/{studyId}/participants/{participant}",
    input: z.object({
      studyId,
      participant: z.string().min(1).max(200).describe("A session's id, a Prolific id or an account's id."),
      withShared: z.boolean().default(false).describe("Also deletes their groups' chats and workspaces."),
    }),
    output: z.object({
      sessions: z.number().int(),
      sharedWorkspacesKept: z.number().int().describe("These still hold what the participant typed there."),
    }),
    async handler(context, { studyId, participant, withShared }) {
      const { id } = await requireStudy(context, studyId, "editor");
      const sessions = await context.db
        .selectFrom("studySessions")
        .select(["id", "userId"])
        .where("studyId", "=", id)
        .where(identifiedBy(participant))
        .execute();
      if (sessions.length === 0) notFound("participant");
      let sharedWorkspacesKept = 0;
      for (const session of sessions)
        sharedWorkspacesKept += await eraseSession(context, id, session.id, withShared);
      const inUse = context.db.selectFrom("studySessions").select("userId").where("userId", "is not", null);
      const accounts = ["", ...sessions.flatMap(({ userId }) => userId ?? [])];
      await context.db
        .deleteFrom("studyAccounts")
        .where("id", "in", accounts)
        .where("id", "not in", inUse)
        .execute();
      return { sessions: sessions.length, sharedWorkspacesKept };
    },
  }),
] as const;
