import { createReadStream, existsSync } from "node:fs";
import { link, mkdir, opendir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { syncFolder } from "../platform/blobs.ts";

/** Lists that grow with the data are kept in files, a line for each item. */
export async function* linesOf(path: string): AsyncGenerator<string> {
  if (existsSync(path)) yield* createInterface({ input: createReadStream(path) });
}

/** Gives a finished file its name, for good, and never in place of another. */
export async function putInPlace(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
    await rm(from);
  } catch {
    if (existsSync(to)) throw new Error(`${to} has appeared meanwhile, and is not overwritten.`);
    // Some file systems have no hard links.
    await rename(from, to);
  }
  await syncFolder(dirname(to));
}

/** Moves what is in one folder to another, around whatever is there already. */
export async function moveInto(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for await (const entry of await opendir(from)) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (!existsSync(target)) await rename(source, target);
    else if (entry.isDirectory()) await moveInto(source, target);
  }
  await syncFolder(to);
}
