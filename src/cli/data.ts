import { createWriteStream } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { EXPORT_FILES, type ExportFormat, exportName } from "../shared/studies/exports.ts";
import { withDeleteScope, withServer } from "./connection.ts";
import { ask, print, withProgress } from "./terminal.ts";

interface ExportOptions {
  format: ExportFormat;
  out: string;
  includeTest?: boolean;
  bom?: boolean;
  json?: boolean;
}

export async function exportData(studyId: string, { out, json, ...options }: ExportOptions): Promise<void> {
  const files = await withServer((api) =>
    withProgress(async (show) => {
      const { configId } = await api("GET /api/studies/{studyId}", { studyId });
      const paths = EXPORT_FILES.map((file) => {
        const path = join(resolve(out), exportName(configId, file, options.format));
        return { file, path, draft: `${path}.${process.pid}.part` };
      });
      await mkdir(out, { recursive: true });
      try {
        for (const { file, draft } of paths) {
          show(`Exporting ${file}`);
          const { body } = await api.fetch("GET /api/studies/{studyId}/export", {
            studyId,
            file,
            ...options,
          });
          await pipeline(body ?? [], createWriteStream(draft));
        }
        // An earlier export is written over only once all of this one is here.
        for (const { path, draft } of paths) await rename(draft, path);
      } finally {
        for (const { draft } of paths) await rm(draft, { force: true });
      }
      return paths.map(({ path }) => path);
    }),
  );
  print(json, { files }, files);
}

export async function deleteParticipant(
  studyId: string,
  participant: string,
  { force, withShared, json }: { force?: boolean; withShared?: boolean; json?: boolean },
): Promise<void> {
  if (!force && !/^y/i.test(await ask(`Delete ${participant}'s data for good? [y/N] `, "--force")))
    throw new Error("Nothing was deleted.");
  const result = await withDeleteScope((api) =>
    api("DELETE /api/studies/{studyId}/participants/{participant}", { studyId, participant, withShared }),
  );
  const kept =
    result.sharedWorkspacesKept > 0 ? ["What they typed in their group's workspace stays there."] : [];
  print(json, result, [
    `Deleted ${result.sessions === 1 ? "1 session" : `${result.sessions} sessions`}.`,
    ...kept,
  ]);
}
