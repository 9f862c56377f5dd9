import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { keyOf, newDrive, PASSWORD } from "./support/people.ts";
import { runCli } from "./support/process.ts";
import { testServer } from "./support/server.ts";

const { url, owner } = await testServer();
const env = { COTERIE_URL: url, COTERIE_KEY: (await keyOf(owner, ["read", "write"])).key };
const scratch = mkdtempSync(join(tmpdir(), "coterie-cli-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function folderOf(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(scratch, "f"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const contentsOf = (folder: string) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => [
      path,
      statSync(join(folder, path)).isFile() ? readFileSync(join(folder, path), "utf8") : null,
    ]),
  );

async function json(...args: string[]) {
  const { code, stdout, stderr } = await runCli([...args, "--json"], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

test("ask prints the answer and its files, for a key that can do nothing else", async () => {
  const driveId = await newDrive(owner);
  await owner.api("POST /api/pages", { driveId, title: "Pricing" });
  const asker = { env: { ...env, COTERIE_KEY: (await keyOf(owner, ["agent:run"])).key } };
  const args = ["ask", "anything about pricing", "--drive", driveId];
  expect(await runCli(args, asker)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("agentEnabled"),
  });
  await owner.api("PATCH /api/drives/{driveId}", { driveId, intelligence: true, agentEnabled: true });
  expect((await runCli(args, asker)).stdout).toBe("Found 1 item: Pricing [1].\n\n[1] /Pricing\n");
  expect(JSON.parse((await runCli([...args, "--json"], asker)).stdout).files).toMatchObject([
    { title: "Pricing" },
  ]);
});

test("login stores a scoped key that only its owner can read, and only its server gets", async () => {
  const home = { XDG_CONFIG_HOME: folderOf() };
  expect((await runCli(["drives"], { env: home })).stderr).toContain("Run `coterie login` first");
  const args = ["login", `${url}/p/abc`, "--email", owner.email, "--password-stdin"];
  expect(await runCli(args, { env: home, input: "wrong" })).toMatchObject({
    code: 1,
    stderr: "coterie: That email address and password do not match.\n",
  });
  expect((await runCli(args, { env: home, input: `${PASSWORD}\r\n` })).code).toBe(0);
  const file = join(home.XDG_CONFIG_HOME, "coterie", "login.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await owner.api("GET /api/keys")).items.at(-1)?.scopes).toEqual(["read", "write", "agent:run"]);
  expect((await runCli(["drives"], { env: home })).stdout).toMatch(/^\w{20} +admin +Your Pages$/m);
  const otherName = url.replace("127.0.0.1", "localhost");
  expect((await runCli(["drives"], { env: { ...home, COTERIE_URL: otherName } })).stderr).toContain(
    "There is no key for",
  );
  await runCli(["login", url, "--key-stdin"], { env: home, input: `${env.COTERIE_KEY}\n` });
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ url, key: env.COTERIE_KEY });
  expect((await runCli(["login", url], { env: home })).stderr).toContain("--password-stdin");
});

test("a folder goes in and comes out, and nothing is overwritten unasked", async () => {
  const files = {
    "a.md": "[b](sub/b%20c.md) ![](sub/i.png)",
    "sub/b c.md": "[a](../a.md#top)",
    "sub/i.png": "png",
  };
  const folder = folderOf({ ...files, ".git/config": "secret", ".env": "secret" });
  mkdirSync(join(folder, "empty"));
  symlinkSync(join(folderOf({ "x.md": "outside" }), "x.md"), join(folder, "outside.md"));
  symlinkSync(folder, join(folder, "loop"));
  const [first, second] = [await newDrive(owner), await newDrive(owner)];
  expect(await json("import", folder, "--drive", first)).toMatchObject({
    counts: { documents: 2, folders: 2, files: 1, links: 3, brokenLinks: 0 },
    warnings: [
      { path: "loop" },
      { path: "outside.md", message: "It is a symbolic link, and was not followed." },
    ],
    skipped: [".env", ".git"],
  });
  const out = join(scratch, "out");
  expect(await json("export", "--drive", first, "--out", out)).toEqual({ out, pages: 5 });
  const exported = contentsOf(out);
  expect(exported).toEqual({ ...files, sub: null, empty: null, ".coterie.json": expect.any(String) });
  expect((await runCli(["export", "--drive", first, "--out", out], { env })).stderr).toContain(
    "is not empty",
  );

  await json("export", "--drive", first, "--out", `${out}.zip`);
  await json("import", `${out}.zip`, "--drive", second);
  writeFileSync(join(out, "a.md"), "changed");
  await json("export", "--drive", second, "--out", out, "--force");
  expect(contentsOf(out)).toEqual(exported);
});

test("one file goes under a parent, and failures are worded", async () => {
  const driveId = await newDrive(owner);
  const { id } = await owner.api("POST /api/pages", { driveId, title: "Inbox", type: "FOLDER" });
  const folder = folderOf({ "Note.MD": "hello", "large.bin": "x".repeat(20_000_000), "bad.zip": "no zip" });
  const { pages } = await json("import", join(folder, "Note.MD"), "--drive", driveId, "--parent", id);
  expect(await owner.api("GET /api/pages/{pageId}", { pageId: pages[0].id })).toMatchObject({
    path: "/Inbox/Note",
    content: "hello",
  });
  for (const [path, drive, message] of [
    [folder, "nope", "That drive does not exist"],
    [join(folder, "none"), driveId, "There is no file or folder at"],
    [join(folder, "bad.zip"), driveId, "is not a zip file"],
    [folderOf(), driveId, "There is nothing to import"],
  ] as const) {
    expect(await runCli(["import", path, "--drive", drive], { env })).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
});
