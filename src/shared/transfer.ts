import type { Client, Input, Output } from "./client.ts";
import { LIMITS } from "./limits.ts";

/** In an export, the file that carries what file names cannot. */
export const MANIFEST = ".coterie.json";

export const MARKDOWN_SUFFIX = /\.(md|markdown)$/i;

/** What operating systems and Office leave in folders and zips. It is dropped without a word. */
export const isLitter = (name: string): boolean =>
  /^(\._.*|\.DS_Store|__MACOSX|Thumbs\.db|desktop\.ini|~\$.+\.(doc|xls|ppt)[xm]?)$/is.test(name);

/**
 * Dot-folders and dot-files hold tools' state and secrets, so they are not imported. A client that packs a
 * folder sends their names alone, for the server to report.
 */
export const isHidden = (name: string, isFolder: boolean): boolean =>
  name.startsWith(".") && (isFolder || !(name === MANIFEST || MARKDOWN_SUFFIX.test(name)));

/** What is passed over inside a folder that is uploaded or attached: litter, and all that is hidden. */
export const isLeftOut = (name: string): boolean => name.startsWith(".") || isLitter(name);

/** Why an import of this size is refused; undefined if it is not. */
export function importTooLarge(entries: number, bytes: number): string | undefined {
  if (entries > LIMITS.importEntries)
    return `An import may hold at most ${LIMITS.importEntries.toLocaleString("en")} files and folders.`;
  if (bytes > LIMITS.importBytes)
    return `An import may hold at most ${LIMITS.importBytes / 1024 ** 3} GiB, unpacked.`;
  return undefined;
}

/** Lets a client refuse before it sends anything. */
export function checkImportSize(entries: number, bytes: number): void {
  const reason = importTooLarge(entries, bytes);
  if (reason) throw new Error(reason);
}

const IMPORT = "POST /api/drives/{driveId}/import";
export type ImportResult = Output<typeof IMPORT>;

const POLL_MS = 400;

/** Sends a zip to be imported. Once the server has it all, `onProgress` hears how many pages are made. */
export async function sendImport(
  api: Client,
  place: Input<typeof IMPORT>,
  init: RequestInit,
  onProgress?: (done: number, total: number) => void,
): Promise<ImportResult> {
  const finished = new AbortController();
  const poll = async (): Promise<void> => {
    const { items } = await api("GET /api/imports", {}, { signal: finished.signal });
    const running = items.findLast(({ driveId }) => driveId === place.driveId);
    if (running) onProgress?.(running.done, running.total);
  };
  // Progress is a courtesy: the import's own request reports any failure.
  const timer = onProgress && setInterval(() => poll().catch(() => {}), POLL_MS);
  try {
    return await api(IMPORT, place, { ...init, headers: { "content-type": "application/zip" } });
  } finally {
    clearInterval(timer);
    finished.abort();
  }
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** "3 documents, 1 folder and 2 files" */
export function describeCounts({ documents, folders, files, others }: ImportResult["counts"]): string {
  const parts = Object.entries({ document: documents, folder: folders, file: files, "other page": others });
  return new Intl.ListFormat("en-GB").format(
    parts.filter(([, count]) => count > 0).map(([noun, count]) => counted(count, noun)),
  );
}
