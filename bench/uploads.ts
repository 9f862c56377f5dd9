import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { join as joinWorkspace, keyOf, newDrive, type Person } from "../test/support/people.ts";
import { CLI, serverProcess } from "../test/support/process.ts";
import { downloadedHash, uploadInTwoGoes, writeNoise } from "../test/support/resumed-upload.ts";
import { NO_WEED, startS3, WEED } from "../test/support/s3.ts";
import { forgetPeak, megabytes } from "./memory.ts";
import { against, percentile, type Row } from "./results.ts";
import { startCoterie } from "./servers.ts";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const MEBIBYTES = Math.max(100, Math.round(2048 * SCALE));
const SMALL_FILES = Math.round(10_000 * SCALE);
const ATTACHED_FILES = Math.round(100_000 * SCALE);

/** The sender breaks off, the server is killed and started again, and the sender resumes. */
async function largeFile(
  where: string,
  env: Record<string, string>,
  from: string,
  sha256: string,
): Promise<Row> {
  const server = await serverProcess(env);
  try {
    const owner = await joinWorkspace(server.setupUrl, "Owner");
    const driveId = await newDrive(owner);
    let idle = 0;
    let growth = 0;
    const begin = async (): Promise<void> => {
      await setTimeout(2000);
      idle = megabytes(server.pid, "VmRSS");
      forgetPeak(server.pid);
    };
    const end = (): void => {
      growth = Math.max(growth, megabytes(server.pid, "VmHWM") - idle);
    };
    await begin();
    const began = performance.now();
    const { pageId, resumedAt } = await uploadInTwoGoes(
      owner,
      driveId,
      { from, mebibytes: MEBIBYTES },
      async () => {
        end();
        await server.stop("SIGKILL");
        await server.start();
        await begin();
      },
    );
    end();
    console.error(
      `${where}: resumed at byte ${resumedAt}; ${((performance.now() - began) / 1000).toFixed(0)} s in all`,
    );
    if ((await downloadedHash(owner, pageId)) !== sha256) throw new Error("The file did not arrive intact.");
    return against(
      `Server memory growth in a ${MEBIBYTES} MiB upload to ${where}, killed and resumed (MB)`,
      growth,
      100,
    );
  } finally {
    await server.remove();
  }
}

function writeSmallFiles(folder: string, count: number): void {
  for (let index = 0; index < count; index++) {
    const inner = join(folder, `Folder ${Math.floor(index / 200)}`);
    mkdirSync(inner, { recursive: true });
    writeFileSync(join(inner, `Note ${index}.txt`), `Note number ${index}.\n`.repeat(100));
  }
}

/** How long `work` takes, and how long a request that needs the database waits meanwhile, as typing does. */
async function beside(
  owner: Person,
  what: string,
  seconds: number,
  work: () => Promise<void>,
): Promise<Row[]> {
  const waits: number[] = [];
  const began = performance.now();
  let working = true;
  const done = work().finally(() => {
    working = false;
  });
  for (; working; await setTimeout(20)) {
    const asked = performance.now();
    await owner.api("GET /api/me");
    waits.push(performance.now() - asked);
  }
  await done;
  return [
    against(`${what} (s)`, (performance.now() - began) / 1000, seconds),
    against(`${what}: another request's wait, p99 (ms)`, percentile(waits, 0.99), 100),
  ];
}

async function smallFiles(folder: string): Promise<Row[]> {
  writeSmallFiles(folder, SMALL_FILES);
  const { owner, stop } = await startCoterie();
  try {
    const env = { COTERIE_URL: owner.url, COTERIE_KEY: (await keyOf(owner, ["read", "write"])).key };
    const args = [CLI, "upload", folder, "--drive", await newDrive(owner)];
    const upload = async (): Promise<void> => {
      const [code] = await once(spawn(process.execPath, args, { env, stdio: ["ignore", 2, 2] }), "exit");
      if (code !== 0) throw new Error("The upload failed.");
    };
    return [
      ...(await beside(owner, `Uploading ${SMALL_FILES} small files`, 60, upload)),
      ...(await beside(owner, "The same again, all unchanged", 15, upload)),
    ];
  } finally {
    await stop();
  }
}

async function attachedFiles(folder: string): Promise<Row[]> {
  writeSmallFiles(folder, ATTACHED_FILES);
  const { owner, stop } = await startCoterie();
  try {
    const bucketId = await newDrive(owner);
    const location = { kind: "folder", path: folder } as const;
    const { id: sourceId } = await owner.api("POST /api/buckets/{bucketId}/sources", { bucketId, location });
    const scanned = async (): Promise<void> => {
      for (; ; await setTimeout(1000)) {
        const [source] = (await owner.api("GET /api/buckets/{bucketId}/sources", { bucketId })).items;
        if (source?.state === "done" && source.files === ATTACHED_FILES) return;
        if (source?.state === "done" || source?.error)
          throw new Error(`The scan failed: ${JSON.stringify(source)}`);
      }
    };
    const again = (): Promise<void> =>
      owner.api("POST /api/sources/{sourceId}/scan", { sourceId }).then(scanned);
    return [
      ...(await beside(
        owner,
        `Scanning ${ATTACHED_FILES} attached files, while they are indexed`,
        180,
        scanned,
      )),
      ...(await beside(owner, "Scanning them again", 30, again)),
    ];
  } finally {
    await stop();
  }
}

async function inScratch(work: (folder: string) => Promise<Row[]>): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "coterie-bench-"));
  return work(folder).finally(() => rmSync(folder, { recursive: true }));
}

export const benchLargeUpload = (): Promise<Row[]> =>
  inScratch(async (folder) => {
    if (!WEED) throw new Error(NO_WEED);
    const from = join(folder, "large.bin");
    const sha256 = await writeNoise(from, MEBIBYTES);
    const onDisk = await largeFile("disk", {}, from, sha256);
    const s3 = await startS3();
    return [onDisk, await largeFile("S3", s3.env, from, sha256).finally(s3.stop)];
  });
export const benchSmallUploads = (): Promise<Row[]> => inScratch(smallFiles);
export const benchSources = (): Promise<Row[]> => inScratch(attachedFiles);
