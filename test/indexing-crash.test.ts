import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/server/platform/database.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import { PATIENTLY, picture } from "./support/indexing.ts";
import { join, newDrive } from "./support/people.ts";
import { serverProcess } from "./support/process.ts";
import { type Files, importZip, zipOf } from "./support/transfer.ts";

const COUNT = 240;

test("kill -9 during indexing leaves no file waiting, failed or without its thumbnail", {
  timeout: 240_000,
}, async () => {
  const server = await serverProcess();
  onTestFinished(server.remove);
  const owner = await join(server.setupUrl, "Owner");
  const bucketId = await newDrive(owner);
  const photo = await picture(1, 1200, 900).jpeg().toBuffer();
  const files: Files = {};
  for (let n = 0; n < COUNT; n++) files[n % 6 ? `${n}.log` : `${n}.jpg`] = n % 6 ? `entry ${n}` : photo;
  await importZip(owner, bucketId, await zipOf(files));
  const progress = () => owner.api("GET /api/buckets/{bucketId}/indexing", { bucketId });
  await expect.poll(async () => (await progress()).done, { ...PATIENTLY, interval: 5 }).toBeGreaterThan(0);
  await server.stop("SIGKILL");

  if (server.env.DATABASE_URL) {
    // Another node might hold them, so on PostgreSQL leases must run out. This saves the wait.
    const db = await openDatabase(readSettings(server.dataDir, server.env));
    await db.updateTable("jobs").set({ leaseUntil: 1 }).where("leaseUntil", ">", 0).execute();
    await db.destroy();
  }
  await server.start();
  await expect
    .poll(progress, { timeout: 80_000, interval: 100 })
    .toMatchObject({ total: COUNT, done: COUNT });
  const { items } = await owner.api("GET /api/buckets/{bucketId}/files", { bucketId, limit: COUNT });
  for (const { id: pageId } of items.filter(({ title }) => title.endsWith(".jpg")))
    expect(
      (await (await owner.api.fetch("GET /api/pages/{pageId}/thumbnail", { pageId })).arrayBuffer())
        .byteLength,
    ).toBeGreaterThan(0);
  const found = await owner.api("GET /api/search", { driveId: bucketId, q: "entry", limit: 200 });
  expect(found.items).toHaveLength(200);
});
