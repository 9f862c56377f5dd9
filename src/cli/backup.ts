import { resolve } from "node:path";
import type { Counts, Watcher } from "../server/backup/archive.ts";
import { counted } from "../shared/transfer.ts";
import { checkedSettings } from "./settings.ts";
import { megabytes, print, withProgress } from "./terminal.ts";

interface Options {
  data: string;
  json?: boolean;
}

const described = ({ rows, files, bytes }: Counts): string =>
  `${counted(rows, "row")} and ${counted(files, "stored file")} (${megabytes(bytes)})`;

const warn = (text: string): void => console.error(`coterie: ${text}`);

/** Shows progress, and lets the work clear up after itself on the first Ctrl+C. */
async function watched<T>(verb: string, work: (watcher: Watcher) => Promise<T>): Promise<T> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(new Error("Stopped. Nothing was kept."));
  process.once("SIGINT", stop).once("SIGTERM", stop);
  try {
    return await withProgress((show) =>
      work({ signal: stopping.signal, progress: (counts) => show(`${verb} ${described(counts)}`) }),
    );
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
  }
}

export async function backUp(name: string, options: Options & { allowMissing?: boolean }): Promise<void> {
  const server = await import("../server/backup/backup.ts");
  const [file, settings] = [resolve(name), await checkedSettings(options.data)];
  const { allowMissing } = options;
  const made = await watched("Copied", (watcher) =>
    server.backUp(settings, file, { ...watcher, allowMissing }),
  );
  if (made.missingFiles > 0)
    warn(`Left out ${counted(made.missingFiles, "stored file")} that could not be found.`);
  if (made.sources > 0)
    warn(
      `The files of ${counted(made.sources, "attached source")} are not copied. Back them up where they are.`,
    );
  if (made.secret === "unknown")
    warn(
      `No secret was found in COTERIE_SECRET or ${settings.dataDir}. Stored provider keys need the server's.`,
    );
  print(options.json, { file, ...made }, [
    `Backed up ${described(made)} to ${file}.`,
    ...(made.secret === "environment" ? ["It does not hold COTERIE_SECRET, which restoring it needs."] : []),
  ]);
}

export async function restore(name: string, options: Options & { newSecret?: boolean }): Promise<void> {
  const server = await import("../server/backup/restore.ts");
  const [file, settings] = [resolve(name), await checkedSettings(options.data)];
  const { newSecret } = options;
  const done = await watched("Restored", (watcher) =>
    server.restore(settings, file, { ...watcher, newSecret }),
  );
  if (done.filesPresent > 0)
    warn(
      `Found ${counted(done.filesPresent, "stored file")} in place already. If the old server still uses them, do not run both: each would delete the other's.`,
    );
  print(options.json, { file, ...done }, [
    `Restored ${described(done)}, as of ${done.createdAt}.`,
    `Start it with the same settings: coterie serve --data ${settings.dataDir}`,
  ]);
}
