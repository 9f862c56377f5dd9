import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/server/platform/database.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import { join, newDocument, newDrive, textOf } from "./support/people.ts";
import { serverProcess } from "./support/process.ts";
import { openDocument } from "./support/sync.ts";
import { importZip, zipOf } from "./support/transfer.ts";

const ROUNDS = Number(process.env.TEST_RUNS ?? 4);

test("kill -9 during typing loses no edit that another client had seen", {
  timeout: 20_000 * ROUNDS,
}, async () => {
  const server = await serverProcess();
  onTestFinished(server.remove);
  const owner = await join(server.setupUrl, "Owner");
  const { pageId } = await newDocument(owner, await newDrive(owner));
  const marks = (text = "") => text.match(/<[\d.]+>/g) ?? [];

  for (let round = 0; round < ROUNDS; round++) {
    const [watcher, ...typists] = await Promise.all([0, 1, 2, 3].map(() => openDocument(owner, pageId)));
    const earlier = marks(watcher.read()).length;
    let count = 0;
    const typing = setInterval(() => {
      // The padding makes the log compact as well, so that some kills land in a compaction.
      for (const { text } of typists) text.insert(text.length, `<${round}.${count++}>${" ".repeat(100)}`);
    }, 1);
    await expect.poll(() => marks(watcher.read()).length).toBeGreaterThan(earlier + 300);
    await sleep((round * 7) % 15);
    await server.stop("SIGKILL");
    clearInterval(typing);
    await expect.poll(() => watcher.provider.wsconnected).toBe(false);
    // No client may come back and send what the server lost.
    for (const { provider } of [watcher, ...typists]) provider.destroy();

    await server.start();
    const stored = new Set(marks(await textOf(owner, pageId)));
    expect(marks(watcher.read()).filter((mark) => !stored.has(mark))).toEqual([]);
  }
});

test("kill -9 during an import shows none of it, and what it wrote is cleared away", async () => {
  const server = await serverProcess();
  const db = await openDatabase(readSettings(server.dataDir, server.env));
  onTestFinished(() => db.destroy().then(server.remove));
  const owner = await join(server.setupUrl, "Owner");
  const driveId = await newDrive(owner);
  const stored = () => db.selectFrom("pages").select("id").where("driveId", "=", driveId).execute();
  const files = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`${n}.md`, "Text"]));

  const importing = importZip(owner, driveId, await zipOf(files)).catch(() => "cut off");
  await expect.poll(stored, { interval: 5, timeout: 25_000 }).not.toEqual([]);
  await server.stop("SIGKILL");
  expect(await importing).toBe("cut off");
  await db.updateTable("imports").set({ keepUntil: 0 }).execute();
  await server.start();
  expect((await owner.api("GET /api/drives/{driveId}/pages", { driveId })).items).toEqual([]);
  await expect.poll(stored).toEqual([]);
});
