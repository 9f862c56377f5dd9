// Time and peak memory of `coterie backup` and `restore`, at a usual size and at ten times that. After a build:
//   TEST_POSTGRES_URL=... npx tsx bench/backup.ts
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Readable } from "node:stream";
import { generateNKeysBetween } from "fractional-indexing";
import { memberActor } from "../src/server/access/credentials.ts";
import { addMember, firstWorkspace } from "../src/server/features/accounts/members.ts";
import { addDrive } from "../src/server/features/drives/queries.ts";
import { addVersions, storeBytes, UNKNOWN_TYPE } from "../src/server/features/files/store.ts";
import { addPages, changeTree } from "../src/server/features/pages/tree.ts";
import { closeServices, openServices } from "../src/server/features/services.ts";
import { inBatches } from "../src/server/platform/database.ts";
import { newId } from "../src/server/platform/ids.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import { CLI } from "../test/support/process.ts";
import { freshStorage } from "../test/support/storage.ts";
import { prosePages } from "./corpus.ts";

type Storage = Awaited<ReturnType<typeof freshStorage>>;

const FILE_BYTES = 200_000;
/** Linux only. The portable `maxRSS` would start from this script's own. */
const AT_EXIT = `import { readFileSync } from "node:fs";
  const peakKib = () => parseInt(readFileSync("/proc/self/status", "utf8").split("VmHWM:")[1]);
  process.on("exit", () => console.log(JSON.stringify({ ...process.resourceUsage(), peakKib: peakKib() })));`;

/** So many documents, and a file for every tenth. */
async function seed({ dataDir }: Storage, count: number): Promise<void> {
  const services = await openServices(readSettings(dataDir, {}));
  // The index is no part of a backup.
  await services.search.close();
  const { db } = services;
  const workspaceId = await firstWorkspace(db);
  const owner = { email: "owner@example.com", name: "Owner", passwordHash: "", role: "admin" } as const;
  const userId = await addMember(db, workspaceId, owner);
  const { id: driveId } = await addDrive(db, userId, { workspaceId, name: "Corpus" });
  const context = { ...services, actor: await memberActor(db, userId) };
  const to = { driveId, parentId: null, scopeId: driveId, depth: 0 };
  const texts = [...prosePages(count), ...Array.from({ length: count / 10 }, () => undefined)];
  const pages = generateNKeysBetween(null, null, texts.length).map((position, index) => {
    const type = texts[index] ? ("DOCUMENT" as const) : ("FILE" as const);
    return { id: newId(), title: `${index}.bin`, ...texts[index], type, to, position };
  });
  for (const batch of inBatches(pages)) {
    const versions = await Promise.all(
      batch
        .filter(({ type }) => type === "FILE")
        .map(async ({ id }) => ({
          ...(await storeBytes(services, newId(), Readable.from([randomBytes(FILE_BYTES)]))),
          ...{ pageId: id, number: 1, mediaType: UNKNOWN_TYPE },
        })),
    );
    await changeTree(context, async (tree) => {
      await addPages(tree, batch);
      await addVersions(tree.db, userId, versions);
    });
  }
  await closeServices(services);
}

function measure(label: string, command: string, file: string, { dataDir, env }: Storage): void {
  const args = [
    "--import",
    `data:text/javascript,${encodeURIComponent(AT_EXIT)}`,
    CLI,
    command,
    file,
    "--data",
    dataDir,
    "--json",
  ];
  const began = performance.now();
  const printed = execFileSync(process.execPath, args, { env, encoding: "utf8" });
  const seconds = (performance.now() - began) / 1000;
  const [{ rows, bytes }, usage] = printed.split("\n", 2).map((line) => JSON.parse(line));
  const cpu = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  console.log(
    `${label}: ${rows} rows, ${Math.round(bytes / 1e6)} MB, ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, at most ${Math.round((usage.peakKib * 1024) / 1e6)} MB of memory`,
  );
}

for (const count of [5000, 50_000]) {
  const [first, postgres, last] = await Promise.all([
    freshStorage(),
    freshStorage("postgres"),
    freshStorage(),
  ]);
  try {
    await seed(first, count);
    const [there, back] = [join(first.dataDir, "there"), join(first.dataDir, "back")];
    measure(`${count} documents, backup of SQLite`, "backup", there, first);
    measure(`${count} documents, restore into PostgreSQL`, "restore", there, postgres);
    measure(`${count} documents, backup of PostgreSQL`, "backup", back, postgres);
    measure(`${count} documents, restore into SQLite`, "restore", back, last);
  } finally {
    for (const storage of [first, postgres, last]) await storage.remove();
  }
}
