import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { scriptedModel } from "./support/model.ts";
import { keyOf } from "./support/people.ts";
import { runCli } from "./support/process.ts";
import { testServer } from "./support/server.ts";
import { publishStudy } from "./support/study.ts";

const model = await scriptedModel();
const { owner, url } = await testServer(model.env);
const key = await keyOf(owner, ["read", "write", "delete"]);
const env = { COTERIE_URL: url, COTERIE_KEY: key.headers.authorization.replace("Bearer ", "") };
const out = mkdtempSync(join(tmpdir(), "coterie-test-"));
afterAll(() => rmSync(out, { recursive: true }));

const go = (target) => ({ type: "go_to", target });

test("a simulation skips waits, reports dead ends and unreached pages, and stays out of the data", async () => {
  model.otherwise("Noted.");
  const branches = [{ when: "session_state.age > 200", target: "ancient" }, { target: "lobby" }];
  const { configId } = await publishStudy(owner, {
    agents: [{ id: "bot", model: "small", system: "Help." }],
    pages: [
      {
        id: "ask",
        survey: [{ id: "age", text: "Age", answer: "numeric", min: 18, max: 99 }],
        buttons: [{ text: "Go", action: { type: "go_to", branches } }],
      },
      {
        id: "lobby",
        components: [{ type: "matchmaking", props: { timeoutSeconds: 600, timeoutTarget: "stuck" } }],
      },
      {
        id: "talk",
        components: [
          { type: "chat", props: { agents: ["bot"] } },
          { type: "timer", props: { duration: 600, action: go("done") } },
        ],
      },
      { id: "stuck", text: "Nobody came." },
      { id: "ancient", end: true },
      { id: "done", end: true },
    ],
  });
  const run = await runCli(["config", "simulate", configId, "--participants", "5", "--json"], { env });
  expect([run.code, JSON.parse(run.stdout)]).toMatchObject([
    1,
    {
      completed: 4,
      neverReached: ["ancient"],
      deadEnds: [{ pageId: "stuck", participants: 1, reason: "Nothing on the page leads on." }],
      problems: [],
    },
  ]);

  const rows = (name) =>
    readFileSync(join(out, `${configId}-${name}.csv`), "utf8")
      .split("\n")
      .slice(1);
  expect(await runCli(["data", "export", configId, "--out", out], { env })).toMatchObject({ code: 0 });
  expect([readdirSync(out).length, rows("sessions")]).toEqual([7, []]);
  await runCli(["data", "export", configId, "--out", out, "--include-test"], { env });
  expect([rows("sessions").length, rows("groups").length]).toEqual([5, 4]);

  const sessionId = rows("groups")[0].split(",")[3];
  expect((await runCli(["data", "delete", configId, sessionId], { env })).stderr).toContain("--force");
  expect((await runCli(["data", "delete", configId, sessionId, "--force"], { env })).stdout).toBe(
    "Deleted 1 session.\n",
  );
}, 120_000);

test("ending on a page is no second visit to it", async () => {
  const pages = [{ id: "only", buttons: [{ text: "End", action: { type: "end" } }] }];
  const { configId } = await publishStudy(owner, { pages });
  const run = await runCli(["config", "simulate", configId, "--participants", "2", "--json"], { env });
  expect(JSON.parse(run.stdout)).toMatchObject({ completed: 2, visits: { only: 2 } });
});
