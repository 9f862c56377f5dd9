import { createHash } from "node:crypto";
import { createReadStream, type ReadStream } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { ApiError, type Client } from "../shared/client.ts";
import { LIMITS } from "../shared/limits.ts";
import { counted, isLeftOut, isLitter } from "../shared/transfer.ts";
import { sendFile } from "../shared/uploads.ts";
import { clientOf, findLogin, type Login, talkingTo } from "./connection.ts";
import { megabytes, print, printable, withProgress } from "./terminal.ts";

interface Options {
  drive: string;
  to?: string;
  json?: boolean;
}

interface Named {
  from: string;
  path: string;
}

interface Local extends Named {
  size: number;
  mtimeMs: number;
}

const AT_ONCE = 16;
const NAMED = 20;

/** What is named is taken, even if hidden or a link. Inside a folder, those are left out. */
async function findFiles(
  paths: string[],
  to: string[],
): Promise<{ files: Local[]; emptyFolders: Named[]; leftOut: string[] }> {
  const emptyFolders: Named[] = [];
  const files = new Map<string, Local>();
  const leftOut: string[] = [];
  async function add(from: string, names: string[]): Promise<void> {
    const stats = await stat(from).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error(`There is no file or folder at ${from}.`) : error;
    });
    const path = names
      .map((name) => name.trim())
      .join("/")
      .normalize("NFC");
    if (stats.isDirectory()) {
      const before = files.size + emptyFolders.length;
      for (const item of await readdir(from, { withFileTypes: true })) {
        const inner = join(from, item.name);
        if (!isLeftOut(item.name) && !item.isSymbolicLink()) await add(inner, [...names, item.name]);
        else if (!isLitter(item.name)) leftOut.push(inner);
      }
      if (files.size + emptyFolders.length === before) emptyFolders.push({ from, path });
    } else if (stats.isFile()) {
      const other = files.get(path)?.from ?? from;
      if (resolve(other) !== resolve(from))
        throw new Error(`Both ${other} and ${from} would become ${path}.`);
      files.set(path, { from, path, size: stats.size, mtimeMs: stats.mtimeMs });
    } else leftOut.push(from);
  }
  for (const path of paths) await add(path, [...to, basename(resolve(path))]);
  return { files: [...files.values()], emptyFolders, leftOut };
}

/** Each file with the hash of the one at its path, if that has the same size. */
async function* withRemoteHashes(
  api: Client,
  driveId: string,
  files: Local[],
): AsyncGenerator<Local & { remote?: string }> {
  for (let start = 0; start < files.length; start += LIMITS.listItems) {
    const batch = files.slice(start, start + LIMITS.listItems);
    const found = await api("POST /api/drives/{driveId}/file-lookups", {
      driveId,
      paths: batch.map(({ path }) => path),
    });
    for (const [index, file] of batch.entries()) {
      const there = found.files[index];
      yield there?.size === file.size ? { ...file, remote: there.sha256 } : file;
    }
  }
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Gives the id of the file's page. */
export async function sendLocal(
  { url, key }: Login,
  driveId: string,
  file: Local,
  onProgress: (bytes: number) => void,
): Promise<string> {
  const connection = { url, headers: { authorization: `Bearer ${key}` } };
  const { from, path, size, mtimeMs } = file;
  let stream: ReadStream | undefined;
  // tus opens the stream's path again for each chunk, and reports a failure to.
  const open = (): ReadStream => (stream = createReadStream(from).on("error", () => {}));
  const modified = Math.max(0, Math.floor(mtimeMs));
  const outgoing = {
    place: { driveId, parentId: null },
    path,
    size,
    modified,
    open,
    whole: () => readFile(from),
  };
  const pageId = await sendFile(connection, outgoing, { onProgress }).finally(() => stream?.destroy());
  if ((await stat(from)).mtimeMs !== mtimeMs)
    throw new Error("It changed while it was being sent. Upload it again.");
  return pageId;
}

export async function uploadPaths(paths: string[], { drive, to = "", json }: Options): Promise<void> {
  const login = await findLogin();
  const folder = to.split("/").filter((name) => name !== "" && name !== ".");
  if (folder.includes(".."))
    throw new Error("--to is a path from the top of the drive, so it cannot hold `..`.");
  const { files, emptyFolders, leftOut } = await findFiles(paths, folder);
  const result = {
    uploaded: 0,
    unchanged: 0,
    bytes: 0,
    failed: [] as { path: string; message: string }[],
    leftOut,
  };
  const total = files.reduce((bytes, { size }) => bytes + size, 0);
  let passed = 0;
  const api = clientOf(login);
  const queue = withRemoteHashes(api, drive, files);

  function fail({ from }: Named, error: unknown): void {
    // Every other file would fail the same way.
    if (error instanceof TypeError || (error instanceof ApiError && [401, 403].includes(error.status)))
      throw error;
    result.failed.push({ path: from, message: (error as Error).message });
  }

  async function work(show: (status: string) => void): Promise<void> {
    for await (const file of queue) {
      let counts = 0;
      const advance = (bytes: number): void => {
        passed += bytes - counts;
        counts = bytes;
        const done = (result.uploaded + result.unchanged + result.failed.length).toLocaleString("en");
        show(`${done} of ${counted(files.length, "file")}, ${megabytes(passed)} of ${megabytes(total)}`);
      };
      try {
        if (file.remote && file.remote === (await hashOf(file.from))) result.unchanged++;
        else {
          await sendLocal(login, drive, file, advance);
          result.uploaded++;
          result.bytes += file.size;
        }
      } catch (error) {
        fail(file, error);
      }
      advance(file.size);
    }
  }
  await talkingTo(login.url, async () => {
    await withProgress((show) => Promise.all(Array.from({ length: AT_ONCE }, () => work(show))));
    for (const empty of emptyFolders)
      await api("PUT /api/drives/{driveId}/folders/{path}", { driveId: drive, path: empty.path }).catch(
        (error: unknown) => fail(empty, error),
      );
  });

  const { uploaded, unchanged, bytes, failed } = result;
  const rest = [
    unchanged > 0 ? `, ${unchanged.toLocaleString("en")} unchanged` : "",
    failed.length > 0 ? `, ${failed.length} failed` : "",
  ];
  print(json, result, [`Uploaded ${counted(uploaded, "file")} (${megabytes(bytes)})${rest.join("")}.`]);
  if (failed.length > 0) process.exitCode = 1;
  if (json) return;
  for (const { path, message } of failed) console.error(printable(`${path}: ${message}`));
  if (leftOut.length > 0)
    console.error(
      printable(
        `Left out as hidden or links: ${leftOut.slice(0, NAMED).join(", ")}${leftOut.length > NAMED ? ", and more" : ""}`,
      ),
    );
}
