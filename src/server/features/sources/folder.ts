import { constants, type Stats } from "node:fs";
import { lstat, open, opendir, realpath } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { isLeftOut } from "../../../shared/transfer.ts";
import { Refusal } from "../../platform/errors.ts";
import { changedSinceScan, type Listed, type Origin } from "./origin.ts";

/** They describe the running system, the server's environment included. */
const SYSTEM_FOLDERS = ["/proc", "/sys", "/dev"];
const BATCH = 100;

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The folder's real path, if it may be attached. */
export async function attachableFolder(path: string, dataDir: string): Promise<string> {
  if (!isAbsolute(path)) throw new Refusal("invalid", "Give the folder's whole path, like /srv/photos.");
  const [root, data] = await Promise.all([realpath(path), realpath(dataDir)]);
  if (holds(root, data) || holds(data, root))
    throw new Refusal("invalid", "That folder holds Coterie's data folder, or is inside it.");
  if (SYSTEM_FOLDERS.some((folder) => holds(folder, root)))
    throw new Refusal("invalid", "That folder belongs to the operating system.");
  return root;
}

const stampOf = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size} ${mtimeMs} ${ctimeMs}`;

/** The regular files under `root`, a real path. No symbolic link is followed, even one put there after a scan. */
export function folderOrigin(root: string, dataDir: string): Origin {
  async function check(): Promise<void> {
    if ((await attachableFolder(root, dataDir)) !== root) throw new Error("It has been replaced by a link.");
    await (await opendir(root)).close();
  }
  return {
    check,
    async *list(unreadable) {
      await check();
      const describe = async (path: string): Promise<Listed[]> => {
        const stats = await lstat(join(root, path)).catch((error: unknown) => unreadable(path, error));
        return stats?.isFile()
          ? [{ path, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs), stamp: stampOf(stats) }]
          : [];
      };
      const paths: string[] = [];
      const flush = async (): Promise<Listed[]> => (await Promise.all(paths.splice(0).map(describe))).flat();
      const folders = [""];
      for (const folder of folders) {
        const items = await opendir(join(root, folder)).catch((error: unknown) => unreadable(folder, error));
        for await (const item of items ?? []) {
          if (isLeftOut(item.name)) continue;
          if (item.isDirectory()) folders.push(`${folder}${item.name}/`);
          else if (item.isFile() && paths.push(folder + item.name) >= BATCH) yield await flush();
        }
      }
      yield await flush();
    },
    async *read({ path, stamp }, range) {
      const full = join(root, path);
      if ((await realpath(full)) !== full) throw changedSinceScan();
      const file = await open(full, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      try {
        // The stamp has the time of the inode's last change, which cannot be set, so no other file passes for it.
        const stats = await file.stat();
        if (!stats.isFile() || stampOf(stats) !== stamp) throw changedSinceScan();
        if (stats.size > 0) yield* file.createReadStream({ end: stats.size - 1, ...range, autoClose: false });
      } finally {
        await file.close();
      }
    },
  };
}
