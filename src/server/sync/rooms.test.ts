import { sql } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as Y from "yjs";
import { invite, newDocument, newDrive, textOf } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { openDocument, rawSocket } from "../../../test/support/sync.ts";
import { CloseCode, Message } from "../../shared/sync.ts";
import { catchUpMessage, presenceMessage, requestMessage, savedMessage, updateMessage } from "./messages.ts";

const server = await testServer({ COTERIE_LOG_LEVEL: "silent" });
const { owner } = server;
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });

const NOTHING = Y.encodeStateVector(new Y.Doc());
const acks = (received: Buffer[]) =>
  received.filter((bytes) => bytes[0] === Message.saved).map((bytes) => bytes[1]);

test("stock clients and the API see each other's edits", async () => {
  const { pageId, version } = await newDocument(owner, driveId, "Meet on Thursday\r\n");
  const [first, second] = await Promise.all([openDocument(owner, pageId), openDocument(editor, pageId)]);
  first.text.insert(16, " at noon");
  await expect.poll(second.read).toBe("Meet on Thursday at noon\n");
  await owner.api("PATCH /api/pages/{pageId}", { pageId, content: "Meet on Friday\n", baseVersion: version });
  await expect.poll(first.read).toBe("Meet on Friday at noon\n");
  expect(await textOf(editor, pageId)).toBe("Meet on Friday at noon\n");
});

test("a client's line endings become LF for everyone, and NUL is replaced", async () => {
  const { pageId } = await newDocument(owner, driveId);
  const client = await openDocument(editor, pageId);
  client.text.insert(0, "one\r\ntwo\rthr\0ee");
  await expect.poll(client.read).toBe("one\ntwo\nthr\ufffdee");
  client.provider.disconnect();
  await server.restart();
  expect(await textOf(owner, pageId)).toBe("one\ntwo\nthr\ufffdee");
});

test("the first text does not double when the server restarts under open editors", async () => {
  const { pageId } = await newDocument(owner, driveId, "once");
  const [first, second] = await Promise.all([openDocument(owner, pageId), openDocument(editor, pageId)]);
  const restarted = server.restart();
  first.text.insert(4, " only");
  await restarted;
  await expect.poll(second.read).toBe("once only");
  expect(await textOf(owner, pageId)).toBe("once only");
});

describe("cursors", () => {
  const names = ({ provider }: Awaited<ReturnType<typeof openDocument>>) =>
    [...provider.awareness.getStates().values()].flatMap((state) => state.user?.name ?? []).sort();

  test("reach those who join later, and go when their socket does", async () => {
    const { pageId } = await newDocument(owner, driveId);
    const first = await openDocument(owner, pageId);
    first.provider.awareness.setLocalStateField("user", { name: "Owner" });
    const second = await openDocument(editor, pageId);
    await expect.poll(() => names(second)).toEqual(["Owner"]);
    first.provider.shouldConnect = false;
    (first.provider.ws as unknown as { terminate(): void }).terminate();
    await expect.poll(() => names(second)).toEqual([]);
  });

  test("cannot be taken over by another member", async () => {
    const { pageId } = await newDocument(owner, driveId);
    const [first, watcher] = [await openDocument(owner, pageId), await openDocument(owner, pageId)];
    first.provider.awareness.setLocalStateField("user", { name: "Owner" });
    await expect.poll(() => names(watcher)).toEqual(["Owner"]);
    const entry = (client: number, name: string) => ({
      client,
      clock: 99,
      state: JSON.stringify({ user: { name } }),
    });
    (await rawSocket(editor, pageId)).socket.send(
      presenceMessage([entry(first.doc.clientID, "Forged"), entry(7, "Editor")]),
    );
    await expect.poll(() => names(watcher)).toEqual(["Editor", "Owner"]);
  });
});

describe("saving", () => {
  test("an edit that depends on a missing one is acknowledged only once both are stored", async () => {
    const { pageId } = await newDocument(owner, driveId);
    const { socket, received } = await rawSocket(editor, pageId);
    const doc = new Y.Doc();
    socket.send(catchUpMessage(doc, NOTHING));
    socket.send(savedMessage(1));
    await expect.poll(() => acks(received)).toEqual([1]);

    doc.getText("content").insert(0, "first");
    const between = Y.encodeStateVector(doc);
    doc.getText("content").insert(5, " second");
    socket.send(updateMessage(Y.encodeStateAsUpdate(doc, between)));
    socket.send(savedMessage(2));
    await expect.poll(() => received.filter((bytes) => bytes[0] === 0 && bytes[1] === 0)).toHaveLength(2);
    expect(acks(received)).toEqual([1]);

    socket.send(catchUpMessage(doc, NOTHING));
    await expect.poll(() => acks(received)).toEqual([1, 2]);
    expect(await textOf(owner, pageId)).toBe("first second");
  });

  test("nobody sees an edit that the database refused, and it is saved once the database is back", async () => {
    const { pageId } = await newDocument(owner, driveId, "kept");
    const [writer, reader] = await Promise.all([openDocument(editor, pageId), openDocument(owner, pageId)]);
    await sql`alter table stale rename to away`.execute(server.services.db);
    writer.text.insert(4, " and more");
    await expect.poll(() => writer.closeCodes.length).toBeGreaterThan(1);
    expect(writer.closeCodes[0]).toBe(CloseCode.tryAgain);
    expect(reader.read()).toBe("kept");
    await sql`alter table away rename to stale`.execute(server.services.db);
    await expect.poll(reader.read).toBe("kept and more");
  });

  test("compaction shrinks the log and keeps every version and author", async () => {
    const { pageId } = await newDocument(owner, driveId, "start\n");
    const client = await openDocument(editor, pageId);
    const reads = [];
    for (let round = 0; round < 12; round++) {
      client.text.insert(client.text.length, `${round} ${"word ".repeat(4000)}\n`);
      await expect.poll(() => textOf(owner, pageId)).toBe(client.read());
      reads.push(await owner.api("GET /api/pages/{pageId}", { pageId }));
    }
    client.provider.disconnect();
    await server.restart();
    const { db, documents } = server.services;
    const rows = (table: "documentLog" | "documentSegments") =>
      db.selectFrom(table).select("documentId").where("documentId", "=", pageId).execute();
    expect((await rows("documentSegments")).length).toBeGreaterThan(1);
    expect((await rows("documentLog")).length).toBeLessThan(6);
    for (const { version = "", content } of reads)
      expect((await documents.textOf(pageId, version)) === content).toBe(true);
    expect((await owner.api("GET /api/pages/{pageId}/authorship", { pageId })).spans).toEqual([
      { from: 0, to: 6, authorId: owner.id },
      { from: 6, to: client.text.length, authorId: editor.id },
    ]);
    const { items } = await owner.api("GET /api/pages/{pageId}/versions", { pageId });
    expect(items.map(({ kind, previous, number }) => [kind, previous, number])).toEqual([
      ["typing", 1, 13],
      ["create", 0, 1],
    ]);
  });
});

describe("memory", () => {
  test("a room is evicted once idle, but not while a socket is on it", async () => {
    await server.restart();
    const open = await newDocument(owner, driveId, "open");
    await openDocument(owner, open.pageId);
    const { pageId } = await newDocument(owner, driveId, "idle");
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    await server.services.documents.read(pageId);
    expect(server.services.rooms.size).toBe(2);
    vi.advanceTimersByTime(60_000);
    vi.useRealTimers();
    expect(server.services.rooms.size).toBe(1);
    expect(await textOf(owner, pageId)).toBe("idle");
  });

  test("reading many documents keeps few of them in memory", async () => {
    for (let n = 0; n < 100; n++) await newDocument(owner, driveId, "text");
    expect(server.services.rooms.size).toBeLessThan(70);
  });

  test("a client that stops reading is dropped, and the others go on", async () => {
    const { pageId } = await newDocument(owner, driveId, "x".repeat(2_000_000));
    const healthy = await openDocument(owner, pageId);
    const { socket, closed } = await rawSocket(editor, pageId);
    socket.pause();
    for (let n = 0; n < 40; n++) socket.send(requestMessage(new Y.Doc()));
    await expect.poll(() => server.services.rooms.settled(pageId, (room) => room.peers.size)).toBe(1);
    socket.resume();
    expect(await closed).toBe(1006);
    expect(healthy.closeCodes).toEqual([]);
  });

  test("a flood of edits is slowed, not lost", async () => {
    const { pageId } = await newDocument(owner, driveId);
    const client = await openDocument(editor, pageId);
    for (let n = 0; n < 20_000; n++) client.text.insert(n, "x");
    await expect.poll(async () => (await textOf(owner, pageId))?.length).toBe(20_000);
    expect(client.closeCodes).toEqual([]);
  });
});
