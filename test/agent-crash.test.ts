import { expect, onTestFinished, test } from "vitest";
import { ask, newAgent, send, turnsOf, watch } from "./support/chat.ts";
import { call, gate, scriptedModel } from "./support/model.ts";
import { join, newDocument, newDrive } from "./support/people.ts";
import { serverProcess } from "./support/process.ts";

const model = await scriptedModel();

test("after kill -9 a running turn fails with its calls closed and its changes undoable, and the queue goes on", async () => {
  const server = await serverProcess(model.env);
  onTestFinished(server.remove);
  const owner = await join(server.setupUrl, "Owner");
  const driveId = await newDrive(owner);
  const { pageId } = await newDocument(owner, driveId);
  const [chat, agentId] = [await newAgent(owner, driveId), await newAgent(owner, driveId)];
  model.script(
    { ...call("rename_page", { pageId, title: "Renamed" }), text: "Renaming." },
    call("ask_agent", { agentId, question: "Well?" }),
    () => gate().opened.then(() => "Never sent."),
  );
  model.otherwise("Next.");
  const turn = await send(owner, chat);
  await expect.poll(() => model.requests.length).toBe(3);
  await send(owner, chat);
  await server.stop("SIGKILL");
  await server.start();

  const resumed = await watch(owner, chat, turn.events.at(-1)?.id);
  await resumed.next("done", 2);
  expect(await turnsOf(owner, chat)).toMatchObject([
    {
      error: { code: "interrupted" },
      parts: [{ text: "Renaming." }, { state: "done" }, { name: "ask_agent", state: "error" }],
      changes: [{ kind: "renamed" }],
    },
    { state: "completed" },
  ]);
  expect(model.requests[3]?.results).toMatchObject([
    { title: "Renamed" },
    { error: { code: "interrupted" } },
  ]);
  expect((await owner.api("POST /api/runs/{runId}/undo", { runId: turn.runId })).undone).toBe(1);
  expect((await ask(owner, chat)).text()).toBe("Next.");
});
