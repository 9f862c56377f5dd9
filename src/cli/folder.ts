import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, sep } from "node:path";
import { LIMITS } from "../shared/limits.ts";
import { checkImportSize, isHidden, isLitter } from "../shared/transfer.ts";

/** An entry of the zip to send. A folder has no `input`. */
export type Packed = { name: string; mode?: number } & (
  | { input: AsyncIterable<Uint8Array>; size: number }
  | { input: string; size: 0 }
  | { input?: never; size?: never }
);

const SYMLINK_MODE = 0o120777;

/** Opens the file only when its turn comes. */
export async function* bytesOf(path: string): AsyncGenerator<Uint8Array> {
  yield* createReadStream(path);
}

export const packedFile = (path: string, size: number, name = basename(path)): Packed => ({
  name,
  size,
  input: bytesOf(path),
});

/** Lists what is in a folder, without reading it. A link is followed only to a file that would be sent anyway. */
export async function listFolder(path: string, onCount: (count: number) => void): Promise<Packed[]> {
  const root = join(await realpath(path), sep);
  const entries: Packed[] = [];
  let bytes = 0;

  async function followLink(link: string, name: string): Promise<Packed> {
    const target = await realpath(link).catch(() => "");
    const isInside =
      target.startsWith(root) &&
      !target
        .slice(root.length)
        .split(sep)
        .some((part) => part.startsWith("."));
    const stats = isInside ? await stat(target) : undefined;
    return stats?.isFile()
      ? packedFile(target, stats.size, name)
      : { name, input: "", size: 0, mode: SYMLINK_MODE };
  }

  async function walk(folder: string, prefix: string, depth: number): Promise<void> {
    for (const item of await readdir(folder, { withFileTypes: true })) {
      if (isLitter(item.name)) continue;
      const full = join(folder, item.name);
      // In a zip, a backslash divides folders.
      const name = prefix + item.name.replaceAll("\\", "-");
      const hidden = isHidden(item.name, item.isDirectory());
      if (depth >= LIMITS.treeDepth)
        throw new Error(`Pages nest at most ${LIMITS.treeDepth} deep, and ${name} would be deeper.`);
      if (item.isDirectory()) entries.push({ name: `${name}/` });
      else if (hidden) entries.push({ name, input: "", size: 0 });
      else if (item.isSymbolicLink()) entries.push(await followLink(full, name));
      else if (item.isFile()) entries.push(packedFile(full, (await stat(full)).size, name));
      else continue;
      bytes += entries.at(-1)?.size ?? 0;
      checkImportSize(entries.length, bytes);
      onCount(entries.length);
      if (item.isDirectory() && !hidden) await walk(full, `${name}/`, depth + 1);
    }
  }

  await walk(root, "", 0);
  return entries;
}
