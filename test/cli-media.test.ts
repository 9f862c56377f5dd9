import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { SMALL_BYTES } from "../src/shared/uploads.ts";
import { keyOf, newDrive } from "./support/people.ts";
import { runCli } from "./support/process.ts";
import { testServer } from "./support/server.ts";

const { owner, url } = await testServer();
const key = await keyOf(owner, ["read", "write", "delete"]);
const env = { COTERIE_URL: url, COTERIE_KEY: key.headers.authorization.replace("Bearer ", "") };
const folder = mkdtempSync(join(tmpdir(), "coterie-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, bytes: string | Buffer) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}
const run = (...args: string[]) => runCli(["media", ...args], { env });
async function media(...args: string[]) {
  const { stdout, stderr } = await run(...args, "--json");
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("media is uploaded to Your Pages, listed by prefix and deleted", async () => {
  const cat = await media(
    "upload",
    file("cat.png", "cat"),
    "--object",
    "stimuli/one",
    "--metadata",
    '{"wave":1}',
  );
  expect(cat).toMatchObject({
    object: "stimuli/one",
    path: "/Media/stimuli/one",
    contentType: "image/png",
    metadata: { wave: 1 },
  });
  expect(await (await fetch(cat.url)).text()).toBe("cat");
  expect(await media("upload", file("key.txt", "answers"), "--private")).toMatchObject({ url: null });
  expect((await media("list", "--prefix", "stim")).items).toEqual([cat]);

  expect((await run("delete", "stimuli/one")).stderr).toContain("--force");
  expect(await media("delete", "stimuli/one", "--force")).toEqual({ deleted: "stimuli/one" });
  expect((await fetch(cat.url)).status).toBe(404);
}, 90_000);

test("a large file goes to a named drive, and bad flags store nothing", async () => {
  await newDrive(owner, "Lab");
  const path = file("talk.bin", Buffer.alloc(SMALL_BYTES + 3, "abc"));
  expect((await run("upload", path, "--bucket", "Nowhere")).stderr).toContain("no drive called");
  expect((await run("upload", path, "--content-type", "mp3")).stderr).toContain("must be a media type");
  const talk = await media("upload", path, "--bucket", "lab", "--content-type", "audio/mpeg");
  const { headers } = await fetch(talk.url, { method: "HEAD" });
  expect([headers.get("content-type"), headers.get("content-length")]).toEqual([
    "audio/mpeg",
    `${SMALL_BYTES + 3}`,
  ]);
}, 90_000);
