import { writeFile } from "node:fs/promises";
import { parse } from "node:path";
import type { StudySummary } from "../shared/studies/configs.ts";
import { isRecord } from "../shared/studies/state.ts";
import type { State } from "../shared/studies/study.ts";
import { withDeleteScope, withServer } from "./connection.ts";
import { ask, print, printable } from "./terminal.ts";

interface UploadOptions {
  configId?: string;
  drive?: string;
  metadata?: string;
  openaiApiKey?: string;
  anthropicApiKey?: string;
  googleApiKey?: string;
  json?: boolean;
}

export function parseMetadata(text: string): State {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {
    // Worded below.
  }
  throw new Error(`--metadata must be a JSON object, such as '{"wave": 1}'.`);
}

export async function upload(file: string, options: UploadOptions): Promise<void> {
  const { conclude, readStudy } = await import("./study-file.ts");
  const { source, files, ...compiled } = readStudy(file, options);
  if (!compiled.study) return conclude(file, compiled, options);
  // An unset shell variable gives an empty key, which is no key.
  const keys = {
    openai: options.openaiApiKey || undefined,
    anthropic: options.anthropicApiKey || undefined,
    google: options.googleApiKey || undefined,
  };
  const metadata = options.metadata === undefined ? undefined : parseMetadata(options.metadata);
  const { configId, drive: driveId } = options;
  const title = configId ?? parse(file).name;
  const study = await withServer((api) =>
    api("POST /api/studies", { source, files, configId, driveId, title, metadata, keys }),
  );
  print(options.json, study, [`Published ${study.configId} as version ${study.published}.`, study.url]);
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  const items: StudySummary[] = [];
  await withServer(async (api) => {
    let cursor: string | undefined;
    do {
      const page = await api("GET /api/studies", { cursor });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  });
  const rows = items.map(({ configId, status, updatedAt, title }) => [configId, status, updatedAt, title]);
  const width = rows.reduce((widest, [id = ""]) => Math.max(widest, id.length), 2) + 2;
  const lines = [["ID", "STATUS", "UPDATED", "TITLE"], ...rows].map(
    ([id = "", status = "", updated = "", title]) =>
      `${id.padEnd(width)}${status.padEnd(8)}${updated.slice(0, 10).padEnd(12)}${title}`,
  );
  print(json, { items, nextCursor: null }, lines);
}

export async function get(studyId: string, { json, out }: { json?: boolean; out?: string }): Promise<void> {
  const study = await withServer((api) => api("GET /api/studies/{studyId}", { studyId }));
  if (json && !out) return print(json, study, []);
  if (study.source === null) throw new Error(`${study.configId} has not been published yet.`);
  if (out) {
    await writeFile(out, study.source, { flag: "wx" });
    print(json, study, [`Wrote ${out}.`]);
  } else
    process.stdout.write(process.stdout.isTTY ? study.source.replace(/[^\n\t]+/g, printable) : study.source);
}

export async function remove(
  studyId: string,
  { json, force }: { json?: boolean; force?: boolean },
): Promise<void> {
  if (!force) {
    const answer = await ask(`Move ${studyId} and its data to the trash? [y/N] `, "--force");
    if (!/^y(es)?$/i.test(answer.trim())) throw new Error("Cancelled.");
  }
  await withDeleteScope((api) => api("DELETE /api/studies/{studyId}", { studyId }));
  print(json, { deleted: studyId }, [`Moved ${studyId} to the trash.`]);
}
