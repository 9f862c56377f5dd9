import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { keyOf } from "./support/people.ts";
import { runCli } from "./support/process.ts";
import { testServer } from "./support/server.ts";

const { url, owner } = await testServer();
const env = { COTERIE_URL: url, COTERIE_KEY: (await keyOf(owner, ["read", "write", "delete"])).key };
const cwd = mkdtempSync(join(tmpdir(), "coterie-config-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const embedding = (src: string) =>
  `pages:\n  - id: café\n    end: true\n    components:\n      - { type: html, props: { src: ${src} } }\n`;
const save = (name: string, content: string | Buffer) => writeFileSync(join(cwd, name), content);
const offline = (...args: string[]) => runCli(["config", ...args], { cwd });
const online = (...args: string[]) => runCli(["config", ...args], { cwd, env });
save("task.html", "<p>Task</p>");

test("lint and compile need no server, and read what Windows saves", async () => {
  save("wide.yaml", Buffer.from(`\uFEFF${embedding("task.html").replaceAll("\n", "\r\n")}`, "utf16le"));
  expect(await offline("compile", "wide.yaml")).toMatchObject({ code: 0, stderr: "" });
  const { pages } = JSON.parse(readFileSync(join(cwd, "wide.json"), "utf8"));
  expect(pages.café.components[0].props.html).toBe("<p>Task</p>");

  save("ansi.yaml", Buffer.from(embedding("task.html"), "latin1"));
  expect(await offline("lint", "ansi.yaml")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Save it as UTF-8"),
  });
});

test("a link out of the study's folder is an error with file, line and column", async () => {
  mkdirSync(join(cwd, "inner"));
  symlinkSync(join(cwd, "task.html"), join(cwd, "inner/link.html"));
  save("inner/study.yaml", embedding("link.html"));
  expect(await offline("lint", "inner/study.yaml")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^inner\/study.yaml:5:37: error: .*outside/),
  });
});

test("a study is uploaded, listed, fetched and deleted", async () => {
  save("study.yaml", embedding("task.html"));
  const flags = ["--config-id", "pilot", "--metadata", '{"wave":1}', "--anthropic-api-key", "own-key"];
  expect((await online("upload", "study.yaml", ...flags)).stdout).toContain(`${url}/s/pilot`);
  expect(JSON.parse((await online("list", "--json")).stdout).items).toMatchObject([
    { configId: "pilot", status: "open", metadata: { wave: 1 }, keys: ["anthropic"] },
  ]);
  expect((await online("get", "pilot")).stdout).toBe(embedding("task.html"));
  expect(await online("delete", "pilot")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  expect((await online("delete", "pilot", "--force")).code).toBe(0);
  expect((await owner.api("GET /api/studies")).items).toEqual([]);
});
