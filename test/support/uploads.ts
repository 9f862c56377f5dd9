import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

/** The headers that create a tus upload. */
export const creation = (size: number, metadata: Record<string, string>) => ({
  "tus-resumable": "1.0.0",
  "upload-length": String(size),
  "upload-metadata": Object.entries(metadata)
    .map(([key, value]) => `${key} ${Buffer.from(value).toString("base64")}`)
    .join(),
});

/** The headers of a tus chunk. */
export const at = (offset: number) => ({
  "tus-resumable": "1.0.0",
  "upload-offset": String(offset),
  "content-type": "application/offset+octet-stream",
});

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Call it at the top of a test file. Gives a maker of folders, which are removed when the file is done. */
export function temporaryFolders() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "coterie-folders-")));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (files: Record<string, string | Uint8Array> = {}) => {
    const folder = join(mkdtempSync(join(root, "f")), "Shared");
    mkdirSync(folder);
    writeFiles(folder, files);
    return folder;
  };
}
