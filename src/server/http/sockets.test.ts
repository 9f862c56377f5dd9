import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import {
  caller,
  invite,
  keyOf,
  newDocument,
  newDrive,
  type Person,
  textOf,
} from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { openDocument, rawSocket } from "../../../test/support/sync.ts";
import { LIMITS } from "../../shared/limits.ts";
import { CloseCode, Message } from "../../shared/sync.ts";
import { catchUpMessage, presenceMessage, savedMessage, updateMessage } from "../sync/messages.ts";

const server = await testServer();
const { owner } = server;
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });

function updateOf(change: (doc: Y.Doc) => void) {
  const doc = new Y.Doc();
  doc.clientID = 1;
  change(doc);
  return Y.encodeStateAsUpdate(doc);
}

describe("who may connect", () => {
  test("not a stranger, an outsider, another site or a key that cannot read", async () => {
    const { pageId } = await newDocument(owner, driveId);
    await expect(rawSocket(caller(server.url, {}), pageId)).rejects.toBe(401);
    await expect(rawSocket(await invite(owner, "Outsider"), pageId)).rejects.toBe(404);
    await expect(rawSocket(owner, pageId, { origin: "http://other.example" })).rejects.toBe(403);
    await expect(rawSocket(await keyOf(owner, ["write"]), pageId)).rejects.toBe(403);
    await expect(rawSocket(owner, pageId, { origin: server.url })).resolves.toBeDefined();
  });

  test.each([
    ["a viewer", () => invite(owner, "Viewer", { driveId, role: "viewer" })],
    ["a read-only key", () => keyOf(owner, ["read"])],
  ])("%s follows the text but cannot change it", async (_, reader) => {
    const { pageId } = await newDocument(owner, driveId, "text");
    const who = await reader();
    const { socket, received } = await rawSocket(who, pageId);
    socket.send(updateMessage(updateOf((doc) => doc.getText("content").insert(0, "forged"))));
    await expect.poll(() => received.some((bytes) => bytes[0] === Message.auth)).toBe(true);
    const following = await openDocument(who, pageId);
    (await openDocument(editor, pageId)).text.insert(4, "!");
    await expect.poll(following.read).toBe("text!");
    expect(await textOf(owner, pageId)).toBe("text!");
  });
});

describe("a socket closes", () => {
  const { workspaceId } = owner;
  test.each<[string, (member: Person, pageId: string) => Promise<unknown>, number?]>([
    [
      "on removal from the drive",
      ({ id }) => owner.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: id }),
    ],
    [
      "on removal from the workspace",
      ({ id }) =>
        owner.api("DELETE /api/workspace/{workspaceId}/members/{userId}", { workspaceId, userId: id }),
    ],
    [
      "when the page is restricted",
      (_, pageId) => owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true }),
    ],
    [
      "when the page moves out of reach",
      async (_, pageId) => owner.api("PATCH /api/pages/{pageId}", { pageId, driveId: await newDrive(owner) }),
    ],
    ["when the page is trashed", (_, pageId) => owner.api("DELETE /api/pages/{pageId}", { pageId })],
    ["at sign-out", (member) => member.api("POST /api/auth/sign-out")],
    [
      "when an editor becomes a viewer",
      ({ id }) =>
        owner.api("PUT /api/drives/{driveId}/members/{userId}", { driveId, userId: id, role: "viewer" }),
      CloseCode.roleChanged,
    ],
  ])("%s", async (_, change, code = CloseCode.noAccess) => {
    const member = await invite(owner, "Member", { driveId, role: "editor" });
    const { pageId } = await newDocument(owner, driveId);
    const { closed } = await rawSocket(member, pageId);
    await change(member, pageId);
    expect(await closed).toBe(code);
  });

  test("when its key is revoked", async () => {
    const key = await keyOf(owner, ["read"]);
    const { closed } = await rawSocket(key, (await newDocument(owner, driveId)).pageId);
    await owner.api("DELETE /api/keys/{keyId}", { keyId: key.id });
    expect(await closed).toBe(CloseCode.noAccess);
  });
});

describe("a bad message closes its own socket and harms nothing", () => {
  const valid = updateOf((doc) => doc.getText("content").insert(0, "valid"));
  test.each<[string, () => Uint8Array | string, number?]>([
    ["nothing", () => new Uint8Array()],
    ["text", () => "hello"],
    ["an unknown type", () => Uint8Array.of(42)],
    ["a truncated update", () => updateMessage(valid.slice(0, -4))],
    ["a length past the end", () => Uint8Array.of(0, 2, 200, 1, 0)],
    ["an embed", () => updateMessage(updateOf((doc) => doc.getText("content").insertEmbed(0, { image: 1 })))],
    ["another root", () => updateMessage(updateOf((doc) => doc.getText("other").insert(0, "x")))],
    ["an item that follows itself", () => updateMessage(Uint8Array.of(1, 1, 9, 0, 0x84, 9, 0, 1, 120, 0))],
    ["a cursor that is not JSON", () => presenceMessage([{ client: 1, clock: 1, state: "{" }])],
    [
      "too long a text",
      () =>
        updateMessage(updateOf((doc) => doc.getText("content").insert(0, "x".repeat(LIMITS.documentChars)))),
      CloseCode.tooLarge,
    ],
    ["too large a message", () => new Uint8Array(LIMITS.messageBytes + 1), 1009],
  ])("%s", async (_, message, code = CloseCode.malformed) => {
    const { pageId } = await newDocument(owner, driveId, "safe");
    const [writer, reader] = await Promise.all([openDocument(owner, pageId), openDocument(owner, pageId)]);
    const { socket, closed } = await rawSocket(editor, pageId);
    writer.text.insert(4, " and");
    socket.send(message());
    writer.text.insert(8, " sound");
    expect(await closed).toBe(code);
    await expect.poll(reader.read).toBe("safe and sound");
    expect(await textOf(owner, pageId)).toBe("safe and sound");
    expect([...writer.closeCodes, ...reader.closeCodes]).toEqual([]);
  });

  test("after updates with random bytes changed, memory, disk and clients agree", async () => {
    const { pageId } = await newDocument(owner, driveId, "some text to start with");
    const reader = await openDocument(owner, pageId);
    const runs = Number(process.env.TEST_RUNS ?? 80);
    const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(8), fc.nat(255))), {
      minLength: 1,
      maxLength: 2,
    });
    for (const [n, changes] of fc.sample(damage, { seed: 5, numRuns: runs }).entries()) {
      const copy = new Y.Doc();
      Y.applyUpdate(copy, Y.encodeStateAsUpdate(reader.doc));
      copy.clientID = 10 + n;
      copy.getText("content").insert(n % (reader.text.length + 1), "new");
      copy.getText("content").delete(0, 1);
      const update = Y.encodeStateAsUpdate(copy, Y.encodeStateVector(reader.doc));
      for (const [at, byte] of changes) update[at % Math.min(update.length, 32)] = byte;
      const { socket, closed } = await rawSocket(editor, pageId);
      const saved = new Promise((resolve) =>
        socket.on("message", (bytes: Buffer) => bytes[0] === Message.saved && resolve(0)),
      );
      const catchUp = () => socket.send(catchUpMessage(new Y.Doc(), Uint8Array.of(0)));
      socket.on("message", (bytes: Buffer) => bytes[0] === Message.sync && bytes[1] === 0 && catchUp());
      catchUp();
      socket.send(updateMessage(update));
      socket.send(savedMessage(1));
      await Promise.race([closed, saved]);
      socket.close();
    }
    const inMemory = await textOf(owner, pageId);
    await expect.poll(reader.read).toBe(inMemory);
    expect(reader.closeCodes).toEqual([]);
    reader.provider.disconnect();
    await server.restart();
    expect(await textOf(owner, pageId)).toBe(inMemory);
    expect((await openDocument(owner, pageId)).read()).toBe(inMemory);
  });
});
