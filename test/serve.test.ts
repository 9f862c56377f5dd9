import { afterAll, expect, test } from "vitest";
import { openDatabase } from "../src/server/platform/database.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import { caller, join, PASSWORD, signedIn } from "./support/people.ts";
import { runCli, serverProcess } from "./support/process.ts";

const server = await serverProcess();
afterAll(server.remove);
const { env, dataDir } = server;
const addUser = (email: string, ...flags: string[]) =>
  runCli(
    ["user", "add", "--email", email, "--name", "Member", "--password-stdin", "--data", dataDir, ...flags],
    { env, input: `${PASSWORD}\r\n` },
  );
const signIn = async (email: string) =>
  signedIn(
    await caller(server.url, {}).api.fetch("POST /api/auth/sign-in/email", { email, password: PASSWORD }),
  );

test("a second server on the same folder is refused", async () => {
  expect(await runCli(["serve", "--port", "0", "--data", dataDir], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already using"),
  });
});

test("user add works while the server runs and while it does not, and an admin ends set-up", async () => {
  expect(await addUser("admin@example.com", "--admin")).toMatchObject({
    code: 0,
    stdout: "Added admin@example.com as an admin.\n",
  });
  await expect(join(server.setupUrl, "Late")).rejects.toMatchObject({ status: 404 });
  await server.stop();
  const added = JSON.parse((await addUser("member@example.com", "--json")).stdout);
  expect(await addUser("Member@example.com")).toMatchObject({
    code: 1,
    stderr: "coterie: member@example.com is already a member.\n",
  });
  await server.start();
  expect(await signIn("member@example.com")).toMatchObject({
    id: added.id,
    workspaceId: (await signIn("admin@example.com")).workspaceId,
  });
});

test("data from a newer version is refused", async () => {
  await server.stop();
  const db = await openDatabase(readSettings(dataDir, env));
  await db.insertInto("migrations").values({ name: "future" }).execute();
  await db.destroy();
  expect(await runCli(["serve", "--port", "0", "--data", dataDir], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("newer Coterie"),
  });
});
