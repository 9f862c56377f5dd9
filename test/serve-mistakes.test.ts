import { once } from "node:events";
import { request } from "node:http";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { suiteNeeding } from "./needs.ts";
import { PASSWORD } from "./support/people.ts";
import { runCli, serve } from "./support/process.ts";
import { freePorts } from "./support/programs.ts";
import { NO_WEED, startS3, WEED } from "./support/s3.ts";
import { freshStorage } from "./support/storage.ts";

const storage = await freshStorage();
afterAll(storage.remove);
const [closedPort] = await freePorts(1);
const SERVE = ["serve", "--port", "0"];
const run = (command: string[], env: Record<string, string>) =>
  runCli([...command, "--data", storage.dataDir], { env: { ...storage.env, ...env }, cwd: storage.dataDir });

async function start(env: Record<string, string> = {}) {
  const server = await serve(storage.dataDir, "0", { ...storage.env, ...env });
  onTestFinished(async () => {
    server.child.kill("SIGKILL");
    await server.exited;
  });
  return server;
}

test.each([
  [SERVE, "coterie", /ECONNREFUSED/],
  [["user", "recover", "--email", "admin@example.com"], "coterie", /ECONNREFUSED/],
  [["backup", "new.backup"], "coterie:hidden/#word", /percent-encoded/],
])("%j names DATABASE_URL when it cannot use it", async (command, user, reason) => {
  const DATABASE_URL = `postgres://${user}@127.0.0.1:${closedPort}/coterie`;
  const { code, stderr } = await run(command, { DATABASE_URL });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^coterie: DATABASE_URL cannot be used: /)]);
  expect(stderr).toMatch(reason);
  expect(stderr).not.toContain("hidden");
});

/** A request that the server has begun, and whose body is still to come. */
async function beginSignIn(url: string) {
  const headers = { "content-type": "application/json", expect: "100-continue" };
  const signIn = request(`${url}/api/auth/sign-in/email`, { method: "POST", headers, agent: false });
  await once(signIn, "continue");
  return signIn;
}

test("two signals together, as one Ctrl+C under npm start gives, let a request finish", async () => {
  const { child, url, exited } = await start();
  const signIn = await beginSignIn(url);
  // Two of one kind could be merged on their way.
  child.kill("SIGINT");
  child.kill("SIGTERM");
  signIn.end(JSON.stringify({ email: "nobody@example.com", password: PASSWORD }));
  expect((await once(signIn, "response"))[0].resume().statusCode).toBe(401);
  expect(await exited).toEqual([0, null]);
});

test("a later signal does not wait for it", async () => {
  const { child, url, exited } = await start();
  const cutOff = once(await beginSignIn(url), "error");
  const pressing = setInterval(() => child.kill("SIGINT"), 100);
  onTestFinished(() => clearInterval(pressing));
  await cutOff;
  expect((await exited)[0]).not.toBe(0);
});

suiteNeeding(WEED, NO_WEED, "a bucket", async () => {
  const s3 = await startS3();
  afterAll(s3.stop);

  test.each([
    ["COTERIE_S3_BUCKET", SERVE],
    ["AWS_ACCESS_KEY_ID", ["backup", "new.backup"]],
    ["AWS_SECRET_ACCESS_KEY", ["restore", "old.backup"]],
  ])("a wrong %s is named by %j, in one line", async (name, command) => {
    expect(await run(command, { ...s3.env, [name]: "wrong" })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`^coterie: .*${name}.*\n$`)),
    });
  });

  test("a server starts while the store is down", async () => {
    const { url } = await start({ ...s3.env, COTERIE_S3_ENDPOINT: `http://127.0.0.1:${closedPort}` });
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
  });
});
