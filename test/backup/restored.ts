import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../src/server/main.ts";
import { readSettings, type Settings } from "../../src/server/platform/settings.ts";
import { caller, PASSWORD, textOf } from "../support/people.ts";
import { freshStorage } from "../support/storage.ts";
import { embedded, runPair, type Sample } from "./sample.ts";

/** A folder for each released version, with data that it made. */
export const FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));

/** The database that this project does not test, if the machine has it. */
export const OTHER_DIALECT =
  !process.env.TEST_DIALECT && process.env.TEST_POSTGRES_URL ? "postgres" : "sqlite";

/** Settings for storage that is empty, and is removed when the test ends. */
export async function emptySettings(env: Record<string, string> = {}, dialect?: string) {
  const storage = await freshStorage(dialect);
  onTestFinished(storage.remove);
  return readSettings(storage.dataDir, { ...storage.env, ...env });
}

/** A server that stops when the test ends, and the sample's owner on it. */
export async function serveSample(settings: Settings, sample: Sample) {
  const server = await startServer(settings, { host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  const as = (key: string) => caller(server.url, { authorization: `Bearer ${key}` });
  return { ...server, as, owner: as(sample.ownerKey) };
}

/** People can go on where the sample left off. This changes it. */
export async function expectUsable(server: Awaited<ReturnType<typeof serveSample>>, sample: Sample) {
  const { owner, as, services } = server;
  const { planId, hiddenId, libraryId } = sample;
  await caller(server.url, {}).api("POST /api/auth/sign-in/email", {
    email: sample.email,
    password: PASSWORD,
  });
  expect(await textOf(owner, hiddenId)).toBe("Salaries");
  await expect(textOf(as(sample.memberKey), hiddenId)).rejects.toMatchObject({ code: "not_found" });

  const found = async () => (await owner.api("GET /api/search", { q: "Friday" })).items.map(({ id }) => id);
  await expect.poll(found).toEqual([planId]);
  await embedded(owner, libraryId);
  const near = await owner.api("GET /api/buckets/{bucketId}/files", { bucketId: libraryId, query: "dusk" });
  expect(near.items.map(({ title }) => title)).toEqual(["Evening"]);

  await owner.api("POST /api/runs/{runId}/undo", { runId: sample.runId });
  expect(await textOf(owner, planId)).toMatch(/Thursday.*Typed by a member/s);

  const { sealedKeys } = await services.db.selectFrom("studies").selectAll().executeTakeFirstOrThrow();
  expect(JSON.parse(services.vault.open(sealedKeys))).toEqual({ anthropic: "the study's" });
  expect(JSON.stringify(await as(sample.participantToken).api("GET /api/participant/view"))).toContain(
    "Welcome",
  );
  await runPair(owner, sample.study);
}
