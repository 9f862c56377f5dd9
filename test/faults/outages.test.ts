import { afterAll, afterEach, describe, expect, test } from "vitest";
import { addJobs } from "../../src/server/platform/jobs.ts";
import { OUTAGES, type Outage } from "../../src/shared/outages.ts";
import { CloseCode } from "../../src/shared/sync.ts";
import { SMALL_BYTES, sendFile } from "../../src/shared/uploads.ts";
import { suiteNeeding } from "../needs.ts";
import { ask, newAgent, send, turnsOf } from "../support/chat.ts";
import { NO_DISK, smallDisk } from "../support/disk.ts";
import { gate, scriptedModel } from "../support/model.ts";
import { type Caller, newDocument, newDrive, textOf } from "../support/people.ts";
import { relayTo } from "../support/relay.ts";
import { NO_WEED, startS3, WEED } from "../support/s3.ts";
import { testServer } from "../support/server.ts";
import { freshStorage } from "../support/storage.ts";
import { participate, publishStudy } from "../support/study.ts";
import { openDocument } from "../support/sync.ts";

const onPostgres = process.env.TEST_DIALECT === "postgres";
const disk = onPostgres ? undefined : smallDisk();
const model = await scriptedModel();
const env = { ...model.env, COTERIE_LOG_LEVEL: "silent" };

async function expectOutage(person: Caller, code: Outage, route: string, body?: string | Buffer) {
  const [method, path] = route.split(" ");
  const response = await fetch(person.url + path, { method, headers: person.headers, body });
  expect(await response.json(), route).toMatchObject({ error: { code, message: OUTAGES[code] } });
  expect(response.status).toBe(code === "disk_full" ? 507 : 503);
  expect(response.headers.get("retry-after")).toBe("3");
  expect(response.headers.has("set-cookie")).toBe(false);
}

const found = async ({ api }: Caller, q: string) => (await api("GET /api/search", { q })).items.length;
const bytesOf = async ({ api }: Caller, pageId: string) =>
  Buffer.from(await (await api.fetch("GET /api/pages/{pageId}/file", { pageId })).arrayBuffer());

/** An upload that waits out an outage, as the web app's do. `met` resolves when it has run into one. */
function patientUpload(person: Caller, driveId: string, path: string, bytes: Buffer) {
  let sent: Promise<string>;
  const file = { place: { driveId, parentId: null }, path, size: bytes.length, modified: 0 };
  const met = new Promise((onOutage) => {
    sent = sendFile(person, { ...file, whole: async () => bytes, open: () => bytes }, { onOutage });
  });
  return { met, arrived: async () => expect((await bytesOf(person, await sent)).equals(bytes)).toBe(true) };
}

/** Everything that people do meets the fault, and then goes on with nobody's help. */
async function rideOut(
  owner: Caller,
  code: Outage,
  fault: { begin(): void; end(): void },
  meanwhile: () => unknown,
) {
  const driveId = await newDrive(owner);
  const { pageId } = await newDocument(owner, driveId, "Before.");
  const chatId = await newAgent(owner, driveId);
  const [typist, reader] = [await openDocument(owner, pageId), await openDocument(owner, pageId)];
  const buttons = [{ id: "go", text: "Go", action: { target: "b" } }];
  const { configId } = await publishStudy(owner, {
    pages: [
      { id: "a", components: [{ type: "buttons", props: { buttons } }] },
      { id: "b", text: "Thanks", end: true },
    ],
  });
  const participant = await participate(owner.url, configId);
  expect(await found(owner, "Before")).toBe(1);
  const reasons: string[] = [];
  typist.provider.on("connection-close", (event) => reasons.push(event?.reason));

  fault.begin();
  typist.text.insert(7, " Meanwhile.");
  const clicked = participant.click("Go");
  const small = patientUpload(owner, driveId, "small.txt", Buffer.from("Aardvark"));
  const large = patientUpload(owner, driveId, "large.bin", Buffer.alloc(SMALL_BYTES + 1, 1));
  await expectOutage(owner, code, "POST /api/pages", JSON.stringify({ driveId, title: "Refused" }));
  await expectOutage(owner, code, `POST /api/pages/${chatId}/messages`, '{"content":"Refused"}');
  await expect.poll(() => typist.closeCodes).toContain(CloseCode.tryAgain);
  expect(reasons).toContain(OUTAGES[code]);
  await Promise.all([small.met, large.met, meanwhile()]);
  expect(reader.read()).toBe("Before.");
  expect(participant.text()).toBe("");

  fault.end();
  await expect.poll(reader.read).toBe("Before. Meanwhile.");
  expect(await textOf(owner, pageId)).toBe("Before. Meanwhile.");
  await Promise.all([clicked, small.arrived(), large.arrived()]);
  expect(participant.text()).toBe("Thanks");
  for (const word of ["Meanwhile", "Aardvark"]) await expect.poll(() => found(owner, word)).toBe(1);
  expect(await found(owner, "Refused")).toBe(0);
  model.script("Back.");
  await ask(owner, chatId, "Hello");
  const { items } = await owner.api("GET /api/pages/{pageId}/messages", { pageId: chatId });
  expect(items.map(({ content }) => content)).toEqual(["Hello", "Back."]);
}

if (onPostgres) {
  describe("a database outage", async () => {
    const storage = await freshStorage();
    const relay = await relayTo(storage.env.DATABASE_URL);
    afterAll(() => relay.close().then(storage.remove));
    afterEach(relay.restore);
    const { owner } = await testServer({ ...env, DATABASE_URL: relay.url });

    test("is told to everyone, loses nothing and signs nobody out", () =>
      rideOut(owner, "database_down", { begin: relay.cut, end: relay.restore }, async () => {
        for (const route of ["GET /api/me", "GET /api/search?q=a", "POST /mcp"])
          await expectOutage(owner, "database_down", route);
        await expectOutage(
          owner,
          "database_down",
          "POST /api/auth/sign-in/email",
          '{"email":"a@example.com","password":"not a password"}',
        );
      }));

    test("that is only silence is found out, and the turn that it cut off ends", async () => {
      const chatId = await newAgent(owner, await newDrive(owner));
      const half = gate();
      model.script({ text: "An answer in two halves, of which one comes.", holdMidway: half.opened });
      const turn = await send(owner, chatId);
      await turn.next("token");
      relay.freeze();
      half.open();
      await expectOutage(owner, "database_down", "GET /api/me");
      relay.restore();
      const outcome = async () =>
        (await turnsOf(owner, chatId)).map(({ state, error }) => error?.code ?? state);
      await expect.poll(outcome).toEqual([expect.stringMatching(/^(completed|interrupted)$/)]);
    });

    test("in the middle of requests fails none with a 500, and keeps all that it acknowledged", async () => {
      const driveId = await newDrive(owner);
      const saved: string[] = [];
      const statuses = new Set<number>();
      let answers = 0;
      async function work(worker: number) {
        for (let step = 0; step < 25; step++) {
          const call =
            worker % 2
              ? owner.api("GET /api/search", { q: "page" })
              : newDocument(owner, driveId, "A page").then(({ id }) => saved.push(id));
          await call.catch((error) => statuses.add(error.status));
          if (++answers % 13 === 0) relay.cut();
          else relay.restore();
        }
      }
      await Promise.all([0, 1, 2, 3, 4, 5].map(work));
      relay.restore();
      expect([...statuses]).toEqual([503]);
      for (const id of saved) await expect.poll(() => textOf(owner, id)).toBe("A page");
      await expect.poll(() => found(owner, "page")).toBeGreaterThanOrEqual(Math.min(saved.length, 20));
    });
  });
} else {
  suiteNeeding(disk, NO_DISK, "a full disk", async () => {
    const { owner } = await disk.holding(() => testServer(env));
    afterEach(disk.free);

    test("is told to everyone, loses nothing, and leaves all readable", async () => {
      const driveId = await newDrive(owner);
      const { pageId } = await newDocument(owner, driveId, "Kept");
      await rideOut(owner, "disk_full", { begin: disk.fill, end: disk.free }, async () => {
        expect(await textOf(owner, pageId)).toBe("Kept");
        expect(await found(owner, "Kept")).toBe(1);
      });
    });

    test("gets back the space of an upload that filled it", async () => {
      const driveId = await newDrive(owner);
      disk.fill(1024 ** 2);
      await expectOutage(
        owner,
        "disk_full",
        `PUT /api/drives/${driveId}/files/big.bin`,
        Buffer.alloc(2 * 1024 ** 2),
      );
      const { pageId } = await newDocument(owner, driveId, "Room");
      expect(await textOf(owner, pageId)).toBe("Room");
    });
  });

  suiteNeeding(WEED, NO_WEED, "an S3 outage", async () => {
    const s3 = await startS3();
    const relay = await relayTo(s3.endpoint);
    afterAll(() => relay.close().then(s3.stop));
    const { owner, services } = await testServer({ ...env, ...s3.env, COTERIE_S3_ENDPOINT: relay.url });

    test("stops files alone, and uploads and indexing go on after it", async () => {
      const driveId = await newDrive(owner);
      const input = { driveId, path: "old.txt" };
      const { id } = await owner.api("PUT /api/drives/{driveId}/files/{path}", input, { body: "Old" });
      const jobs = () => services.db.selectFrom("jobs").selectAll().where("kind", "=", "extract").execute();
      await expect.poll(jobs).toEqual([]);

      relay.cut();
      const upload = patientUpload(owner, driveId, "new.txt", Buffer.from("Zebra"));
      await expectOutage(owner, "storage_down", `GET /api/pages/${id}/file`);
      await newDocument(owner, driveId, "Documents need no S3.");
      // As if the outage had begun between the file's upload and its reading.
      await services.db.updateTable("fileInfo").set({ step: "extract" }).where("pageId", "=", id).execute();
      await addJobs(services.db, "extract", [id], 1);
      await expect.poll(async () => (await jobs())[0].runAt).toBeGreaterThan(1);
      await expect.poll(jobs).toMatchObject([{ attempts: 0 }]);
      await upload.met;

      relay.restore();
      await upload.arrived();
      await expect.poll(jobs).toEqual([]);
      for (const word of ["Old", "Zebra"]) await expect.poll(() => found(owner, word)).toBe(1);
    });
  });
}

describe("a provider outage", async () => {
  const relay = await relayTo(model.env.COTERIE_COMPATIBLE_URL);
  afterAll(relay.close);
  const { owner } = await testServer({ ...env, COTERIE_COMPATIBLE_URL: relay.url });

  test("fails the turn in plain words, keeps the question, and answers it when tried again", async () => {
    const pageId = await newAgent(owner, await newDrive(owner));
    const lastTurn = async () => (await owner.api("GET /api/pages/{pageId}/turns", { pageId })).items.at(-1);
    relay.cut();
    const { runId } = await ask(owner, pageId, "Anyone there?");
    expect(await lastTurn()).toMatchObject({
      state: "failed",
      question: { content: "Anyone there?" },
      error: { code: "provider_failed" },
    });
    relay.restore();
    model.script("Here.");
    await (await owner.api.fetch("POST /api/runs/{runId}/retry", { runId })).text();
    await expect.poll(lastTurn).toMatchObject({ state: "completed", answer: { content: "Here." } });
  });
});
