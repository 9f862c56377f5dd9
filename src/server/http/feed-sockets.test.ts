import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { newAgent } from "../../../test/support/chat.ts";
import { type Caller, invite, newDrive } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";

const { owner, url } = await testServer();

function connect({ headers }: Caller, path: string, origin?: string) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/sync${path}`, { headers, origin });
  const events: unknown[] = [];
  socket.on("message", (data) => events.push(JSON.parse(String(data))));
  onTestFinished(() => socket.terminate());
  return { socket, events };
}

test("a stream's socket carries its events for as long as the caller has access", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const pageId = await newAgent(owner, driveId);
  const path = `/api/pages/${pageId}/events`;
  const { socket, events } = connect(viewer, `${path}?after=99`);
  await expect.poll(() => events).toEqual([{ name: "reset", data: {}, id: "0" }]);

  const closed = once(socket, "close");
  await owner.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: viewer.id });
  await closed;
  await expect(once(connect(viewer, path).socket, "open")).rejects.toThrow("404");
  await expect(once(connect(owner, path, "https://example.com").socket, "open")).rejects.toThrow("403");
  await expect(
    once(connect(owner, `/api/pages/${pageId}/messages?content=Hi`).socket, "open"),
  ).rejects.toThrow("404");
});
