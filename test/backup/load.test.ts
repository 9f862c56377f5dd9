import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { backUp } from "../../src/server/backup/backup.ts";
import { restore } from "../../src/server/backup/restore.ts";
import { sweepBlobs } from "../../src/server/features/files/store.ts";
import { ask, newAgent, send, turnsOf } from "../support/chat.ts";
import { upload } from "../support/indexing.ts";
import { gate } from "../support/model.ts";
import { type Caller, caller, newDocument, newDrive, textOf } from "../support/people.ts";
import { startS3, WEED } from "../support/s3.ts";
import { testServer } from "../support/server.ts";
import { openDocument } from "../support/sync.ts";
import { at, temporaryFolders } from "../support/uploads.ts";
import { emptySettings, expectUsable, OTHER_DIALECT, serveSample } from "./restored.ts";
import { exportOf, makeSample, readSample, runPair, scriptedModels, uploadInParts } from "./sample.ts";

const { model, embedder, env } = await scriptedModels();
const server = await testServer(env);
const { owner } = server;
const newFolder = temporaryFolders();

async function erase(pageId: string) {
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  await sweepBlobs(server.services);
}

/** A drive in which each `round` types a line, asks an agent, uploads a file and deletes the last for good. */
async function busyDrive() {
  const driveId = await newDrive(owner, "Busy");
  const [{ pageId }, chatId] = [await newDocument(owner, driveId), await newAgent(owner, driveId)];
  const [typist, watcher] = [await openDocument(owner, pageId), await openDocument(owner, pageId)];
  let lastFile = await upload(owner, driveId, "0.txt", "File 0");
  let rounds = 0;
  async function round() {
    const number = rounds + 1;
    typist.text.insert(typist.text.length, `Line ${number}\n`);
    const [file] = await Promise.all([
      upload(owner, driveId, `${number}.txt`, `File ${number}`),
      ask(owner, chatId, `Question ${number}`),
      erase(lastFile),
      expect.poll(watcher.read).toContain(`Line ${number}\n`),
    ]);
    [lastFile, rounds] = [file, number];
  }
  const read = async (person: Caller) => ({
    files: await exportOf(person, driveId),
    turns: await turnsOf(person, chatId),
  });
  return { driveId, pageId, chatId, round, read, rounds: () => rounds };
}

test("a backup under load restores into the other database, with an equal export", async () => {
  const sample = await makeSample(owner, model);
  const busy = await busyDrive();
  await busy.round();
  const large = await upload(owner, busy.driveId, "large.bin", randomBytes(2 * 1024 ** 2));
  const uploadId = await uploadInParts(owner, busy.driveId, "half.txt", ["Before, "], 5);
  const stuckChat = await newAgent(owner, await newDrive(owner));
  const answer = gate();
  model.script({ text: "An answer that is half given at that moment.", holdMidway: answer.opened });
  await (await send(owner, stuckChat)).next("token");
  const before = { sample: await readSample(owner, sample), busy: await busy.read(owner) };

  // The first frame follows the snapshot. The writing goes on between tables, and between files.
  const file = join(newFolder(), "backup");
  let frames = 0;
  async function progress() {
    if (frames === 0) await Promise.all([erase(large), erase(sample.imageId), runPair(owner, sample.study)]);
    if (frames++ % 16 === 0) await busy.round();
  }
  expect(await backUp(server.services.settings, file, { progress })).toMatchObject({ missingFiles: 0 });
  answer.open();
  expect(busy.rounds()).toBeGreaterThan(6);
  await sweepBlobs(server.services);
  const loose = server.services.db.selectFrom("blobs").select("key").where("pageId", "is", null);
  await expect.poll(() => loose.where("keepUntil", "=", 0).execute()).toEqual([]);

  const s3 = WEED && OTHER_DIALECT === "postgres" ? await startS3() : undefined;
  if (s3) onTestFinished(s3.stop);
  const target = await emptySettings({ ...env, ...s3?.env }, OTHER_DIALECT);
  await restore(target, file);
  embedder.requests.length = 0;
  const restored = await serveSample(target, sample);
  expect({ sample: await readSample(restored.owner, sample), busy: await busy.read(restored.owner) }).toEqual(
    before,
  );

  await expect.poll(() => turnsOf(restored.owner, stuckChat)).toMatchObject([{ state: "failed" }]);
  await restored.owner.api.fetch(
    "PATCH /api/uploads/{uploadId}",
    { uploadId },
    { headers: at(8), body: "after" },
  );
  expect(await exportOf(restored.owner, busy.driveId)).toMatchObject({ "half.txt": "Before, after" });
  await expectUsable(restored, sample);
  expect(embedder.sent().join()).not.toContain("Twilight harbour");

  // And back again, into a database like the first.
  const again = await emptySettings(env);
  await backUp(target, `${file}-2`);
  await restore(again, `${file}-2`);
  expect(await readSample((await serveSample(again, sample)).owner, sample)).toEqual(
    await readSample(restored.owner, sample),
  );
}, 240_000);

test("a backup at any moment has all that was seen before it, and nothing in part", async () => {
  model.otherwise("Noted.");
  const busy = await busyDrive();
  let writing = true;
  const load = (async () => {
    while (writing) await busy.round();
  })();
  await expect.poll(busy.rounds).toBeGreaterThan(1);
  const [seen, file] = [busy.rounds(), join(newFolder(), "backup")];
  await backUp(server.services.settings, file).finally(() => {
    writing = false;
  });
  await load;

  const target = await emptySettings(env, OTHER_DIALECT);
  await restore(target, file);
  const { url } = await serveSample(target, { ownerKey: "" });
  const restored = caller(url, owner.headers);
  const text = await textOf(restored, busy.pageId);
  expect(text).toContain(`Line ${seen}\n`);
  expect((await textOf(owner, busy.pageId)).slice(0, text.length)).toBe(text);
  const { files, turns } = await busy.read(restored);
  expect(turns.filter(({ state }) => state === "completed").length).toBeGreaterThanOrEqual(seen);
  for (const name of Object.keys(files).filter((name) => name.endsWith(".txt"))) {
    expect(files[name]).toBe(`File ${Number.parseInt(name, 10)}`);
    expect(Number.parseInt(name, 10)).toBeGreaterThanOrEqual(seen);
  }
});
