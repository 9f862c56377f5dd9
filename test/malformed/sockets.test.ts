import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import * as encoding from "lib0/encoding";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import type { OpenApi } from "../../src/server/http/openapi.ts";
import {
  presenceMessage,
  requestMessage,
  savedMessage,
  updateMessage,
} from "../../src/server/sync/messages.ts";
import { PARTICIPANT_SOCKET } from "../../src/shared/studies/participation.ts";
import { CloseCode, Message } from "../../src/shared/sync.ts";
import { ROWS } from "../access/rows.ts";
import { makeWorld } from "../access/world.ts";
import { textOf } from "../support/people.ts";
import { participate, publishStudy } from "../support/study.ts";
import { openDocument, rawSocket } from "../support/sync.ts";
import { badEscape, inHeader, inUrl } from "./requests.ts";
import { damage, forAll, junk, TIMEOUT, text } from "./values.ts";

const world = await makeWorld();
const { admin } = world.people;
const { hostname, port, host } = new URL(admin.url);
const fields = [
  { id: "note", label: "Note", type: "text" },
  { id: "price", label: "Price", type: "number" },
];
const { configId } = await publishStudy(admin, {
  pages: [
    { id: "a", components: [{ type: "live-workspace", id: "w", props: { mode: "structured", fields } }] },
  ],
});

const { paths }: OpenApi = await (await fetch(`${admin.url}/api/openapi.json`)).json();
const feeds = Object.entries(paths).filter(
  ([, { get }]) => get?.responses[200]?.content?.["text/event-stream"],
);

const HANDSHAKE = {
  host,
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

/** Shakes hands by hand, sends `frames` if let in, and hangs up. Gives the status once the server has too. */
async function visit(path: string, headers: Record<string, string>, frames: Uint8Array = Buffer.alloc(0)) {
  const socket = connect(Number(port), hostname).on("error", () => {});
  const closed = new Promise((resolve) => socket.on("close", resolve));
  const lines = Object.entries({ ...HANDSHAKE, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`GET ${path} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
  const [answer] = await once(socket, "data");
  const status = Number(String(answer).split(" ")[1]);
  expect(status, `${path} ${lines} gave ${answer}`).toBeLessThan(500);
  socket.end(status === 101 ? frames : "");
  await closed;
  return status;
}

const MASK = [0, 0, 0, 0];
const frame = fc.oneof(
  fc.uint8Array({ maxLength: 40 }),
  fc
    .tuple(
      fc.constantFrom(0x01, 0x80, 0x81, 0x82, 0x83, 0x88, 0x89, 0x8a, 0xc2),
      fc.uint8Array({ maxLength: 20 }),
    )
    .map(([first, payload]) => Buffer.from([first, 0x80 | payload.length, ...MASK, ...payload])),
  fc.constant(Buffer.from([0x82, 0xff, ...Buffer.alloc(8, 0xff), ...MASK])),
);
const short = text.map((value) => value.slice(0, 1000));
const segment = fc.oneof(
  badEscape,
  short.map((value) => inUrl(JSON.stringify(value))),
);
const header = fc.constantFrom(
  ...Object.keys(HANDSHAKE),
  "origin",
  "cookie",
  "sec-websocket-protocol",
  "last-event-id",
);

/** Spoils a socket's address, its handshake or its frames. The valid one must work before and after. */
async function spoil(name: string, path: string, headers: Record<string, string>, query: string[] = []) {
  const visits = fc.oneof(
    fc
      .array(frame, { minLength: 1, maxLength: 3 })
      .map((all) => [path, headers, Buffer.concat(all)] as const),
    fc.tuple(header, short).map(([key, value]) => [path, { ...headers, [key]: inHeader(value) }] as const),
    segment.map((value) => [path.replace(/\w{20}|\w+$/, () => value), headers] as const),
    fc
      .tuple(fc.constantFrom("__proto__", ...query), segment)
      .map((pair) => [`${path}?${pair.join("=")}`, headers] as const),
  );
  expect(await visit(path, headers)).toBe(101);
  await forAll(name, 40, visits, (args) => visit(args[0], args[1], args[2]));
  expect(await visit(path, headers)).toBe(101);
}

describe("handshakes and frames", { timeout: TIMEOUT }, () => {
  test.each(feeds)("%s", async (template, { get: { operationId, parameters } }) => {
    const input = (await ROWS[operationId][2]?.(world)) ?? {};
    const { pageId, studyId, conversationId } = input as Record<string, string>;
    const path = template.replace(
      /\{(\w+)\}/g,
      (_, name) => input[name] ?? conversationId ?? pageId ?? studyId,
    );
    await spoil(
      operationId,
      `/sync${path}`,
      admin.headers,
      parameters.map(({ name }) => name),
    );
  });

  test("a document's socket", async () => {
    await spoil("sync", `/sync/${(await world.document()).pageId}`, admin.headers);
  });

  test("a participant's sockets", async () => {
    const { token, shown } = await participate(admin.url, configId);
    const headers = { "sec-websocket-protocol": `${PARTICIPANT_SOCKET.protocol}, ${token}` };
    await spoil("participant", PARTICIPANT_SOCKET.path, headers);
    await spoil("workspace", `/sync/${shown("live-workspace")[0].props.documentId}`, headers);
  });
});

describe("sync messages", { timeout: TIMEOUT }, () => {
  const CHANGES = [
    (doc: Y.Doc, value: string) => doc.getText("content").insert(0, value),
    (doc: Y.Doc) => doc.getText("content").delete(0, Math.min(2, doc.getText("content").length)),
    (doc: Y.Doc, value: string) => doc.getText("field:note").insert(0, value),
    (doc: Y.Doc, value: string) => doc.getMap("numbers").set("price", value),
    (doc: Y.Doc, value: string) => doc.getMap("content").set(value, new Y.Doc()),
    (doc: Y.Doc, value: string) => doc.getText("content").insertEmbed(0, { value }),
    (doc: Y.Doc, value: string) => doc.getText("content").insert(0, "a", { [value]: true }),
    (doc: Y.Doc, value: string) => doc.getArray("content").insert(0, [value, new Y.Map()]),
  ];
  const number = fc.constantFrom(0, 1, 2 ** 32, Number.MAX_SAFE_INTEGER);

  /** Damage goes inside a whole envelope as well, or few updates would reach the decoder. */
  const edit = fc
    .tuple(fc.constantFrom(...CHANGES), short, fc.nat(), fc.option(damage, { freq: 3 }))
    .map(([change, value, client, harm]) => (base: Y.Doc) => {
      const doc = Object.assign(new Y.Doc(), { clientID: client });
      Y.applyUpdate(doc, Y.encodeStateAsUpdate(base));
      change(doc, value);
      const update = Y.encodeStateAsUpdate(doc, Y.encodeStateVector(base));
      return updateMessage(harm ? harm(update) : update);
    });
  const other = fc.oneof(
    fc.record({ client: number, clock: number, state: junk }).map((entry) => presenceMessage([entry])),
    fc.array(number, { maxLength: 5 }).map((numbers) =>
      encoding.encode((encoder) => {
        for (const each of numbers) encoding.writeVarUint(encoder, each);
      }),
    ),
    damage.map((harm) => harm(requestMessage(new Y.Doc()))),
  );
  const messages = fc.oneof(
    { arbitrary: edit, weight: 3 },
    other.map((bytes) => () => bytes),
  );

  /** Each message is either taken and saved, or closes its own socket alone. */
  async function sendAll(name: string, id: string, protocols: string[]) {
    const person = protocols.length > 0 ? { ...admin, headers: {} } : admin;
    const bystander = await openDocument(person, id, protocols);
    await forAll(name, 60, messages, async (make) => {
      const { socket, closed } = await rawSocket(person, id, {}, protocols);
      const saved = new Promise((resolve) =>
        socket.on("message", (bytes) => bytes[0] === Message.saved && resolve("saved")),
      );
      // The answer to the server's request for what this client has: nothing.
      const caughtUp = Buffer.from([Message.sync, 1, 2, 0, 0]);
      socket.send(make(bystander.doc));
      socket.on("message", (bytes) => bytes[0] === Message.sync && bytes[1] === 0 && socket.send(caughtUp));
      for (const message of [caughtUp, savedMessage(1)]) socket.send(message);
      expect(["saved", CloseCode.malformed, CloseCode.tooLarge]).toContain(
        await Promise.race([saved, closed]),
      );
      socket.terminate();
    });
    expect(bystander.closeCodes).toEqual([]);
    const newcomer = await openDocument(person, id, protocols);
    await expect.poll(() => bystander.read() === newcomer.read()).toBe(true);
    return newcomer;
  }

  test("leave a document the same for its editors and the API", async () => {
    const { pageId } = await world.document();
    const { read } = await sendAll("document", pageId, []);
    await expect.poll(async () => (await textOf(admin, pageId)) === read()).toBe(true);
    await admin.api("GET /api/pages/{pageId}/versions", { pageId });
    await admin.api("GET /api/search", { q: "canary" });
  });

  test("leave a study's workspace in use", async () => {
    const { token, shown } = await participate(admin.url, configId);
    await sendAll("fields", shown("live-workspace")[0].props.documentId, [
      PARTICIPANT_SOCKET.protocol,
      token,
    ]);
  });
});
