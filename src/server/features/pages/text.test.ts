import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { invite, keyOf, newDocument, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { openDocument, rawSocket } from "../../../../test/support/sync.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { updateMessage } from "../../sync/messages.ts";

const server = await testServer();
const { owner } = server;
const driveId = await newDrive(owner);
const editor = await invite(owner, "Editor", { driveId, role: "editor" });

const patch = (pageId: string, body: object, headers = owner.headers) =>
  fetch(`${server.url}/api/pages/${pageId}`, { method: "PATCH", headers, body: JSON.stringify(body) });

describe("a write", () => {
  test("that overlaps changes nothing, and gets the current text and version to try again", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "intro\nMeet on Thursday\n");
    await patch(pageId, { content: "intro\nMeet on Monday\n", baseVersion: version });
    const refused = await patch(pageId, {
      title: "New",
      content: "Intro\nMeet on Friday\n",
      baseVersion: version,
    });
    const { error } = await refused.json();
    expect([refused.status, error.code, error.content]).toEqual([409, "conflict", "intro\nMeet on Monday\n"]);
    const again = await patch(pageId, { content: "Meet on Friday\n", baseVersion: error.version });
    expect(await again.json()).toMatchObject({ title: "Notes", content: "Meet on Friday\n" });
  });

  test("needs a version of this page", async () => {
    const [{ pageId }, other] = [
      await newDocument(owner, driveId, "one"),
      await newDocument(owner, driveId, "two"),
    ];
    for (const baseVersion of [undefined, "", "1", "99999999999999.a", "view.abc", other.version]) {
      expect((await patch(pageId, { content: "x", baseVersion })).status).toBe(400);
    }
  });

  test("with a refused move writes no text either", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "kept");
    expect((await patch(pageId, { content: "new", baseVersion: version, parentId: pageId })).status).toBe(
      400,
    );
    expect(await textOf(owner, pageId)).toBe("kept");
  });

  test("repeated under one idempotency key happens once", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "a\n");
    const send = () =>
      patch(
        pageId,
        { content: "a\nadded\n", baseVersion: version },
        { ...owner.headers, "idempotency-key": "k" },
      );
    const { version: next } = await (await send()).json();
    await patch(pageId, { content: "a\nchanged\n", baseVersion: next });
    expect(await (await send()).json()).toMatchObject({ content: "a\nchanged\n" });
  });

  test("by many writers at once keeps every line", async () => {
    const lines = Array.from({ length: 20 }, (_, n) => `line ${n}\n`);
    const { pageId, version } = await newDocument(owner, driveId, lines.join(""));
    await Promise.all(
      lines.map((line, n) =>
        patch(pageId, { content: lines.with(n, line.toUpperCase()).join(""), baseVersion: version }),
      ),
    );
    expect(await textOf(owner, pageId)).toBe(lines.join("").toUpperCase());
  });

  test("of bad or oversized text is refused", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "kept");
    const status = async (content: string) => (await patch(pageId, { content, baseVersion: version })).status;
    expect([
      await status("a\0b"),
      await status("\ud83d"),
      await status("x".repeat(LIMITS.documentChars + 1)),
    ]).toEqual([400, 400, 413]);
  });

  test("by a key that cannot read shows it no text", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "a");
    await patch(pageId, { content: "secret", baseVersion: version });
    const { headers } = await keyOf(owner, ["write"]);
    for (const body of [{ title: "Renamed" }, { content: "b", baseVersion: version }]) {
      expect(await (await patch(pageId, body, headers)).text()).not.toContain("secret");
    }
  });
});

describe("lines", () => {
  const replace = (
    pageId: string,
    baseVersion: string | undefined,
    startLine: number,
    endLine: number | undefined,
    content: string,
  ) =>
    owner.api("PATCH /api/pages/{pageId}/lines", {
      pageId,
      baseVersion: baseVersion ?? "",
      startLine,
      endLine,
      content,
    });

  test.each([
    ["replace one", "a\nb\nc\n", 2, undefined, "X", "a\nX\nc\n"],
    ["replace the unended last", "a\nb", 2, 2, "X", "a\nX"],
    ["delete a range", "a\nb\nc\n", 1, 2, "", "c\n"],
    ["insert before", "a\nb\n", 2, 1, "X\r\nY", "a\nX\nY\nb\n"],
    ["append", "a", 2, undefined, "X", "a\nX"],
    ["fill an empty page", "", 1, undefined, "X", "X"],
  ])("%s", async (_, text, start, end, content, expected) => {
    const { pageId, version } = await newDocument(owner, driveId, text);
    await replace(pageId, version, start, end, content);
    expect(await textOf(owner, pageId)).toBe(expected);
  });

  test("are numbered as the writer last saw them, whatever others have typed", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "a\nb\nc\n");
    (await openDocument(editor, pageId)).text.insert(0, "typed\n");
    await expect.poll(() => textOf(owner, pageId)).toContain("typed");
    const first = await replace(pageId, version, 2, 2, "b1\nb2");
    await server.restart();
    await replace(pageId, first.version, 4, 4, "C");
    expect(await textOf(owner, pageId)).toBe("typed\na\nb1\nb2\nC\n");
    await expect(replace(pageId, version, 9, 9, "X")).rejects.toMatchObject({ status: 400 });
  });

  test("a long read stops at a line's end and says how to go on", async () => {
    const { pageId } = await newDocument(
      owner,
      driveId,
      ["x".repeat(50_000), "y".repeat(50_000), "end"].join("\n"),
    );
    expect(await owner.api("GET /api/pages/{pageId}/lines", { pageId })).toMatchObject({
      totalLines: 3,
      complete: false,
      note: "Read on with lineStart 2.",
    });
    expect((await owner.api("GET /api/pages/{pageId}/lines", { pageId, lineStart: 3 })).content).toBe(
      "3\tend",
    );
  });
});

describe("history", () => {
  test("names each version's authors, and a restore keeps what was typed after its base", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "first draft\n\nnotes\n");
    const rewritten = await (
      await patch(pageId, { content: "second draft\n\nnotes\n", baseVersion: version })
    ).json();
    const client = await openDocument(editor, pageId);
    for (const word of [" one", " two"]) {
      client.text.insert(client.text.length - 1, word);
      await expect.poll(() => textOf(owner, pageId)).toContain(word);
    }
    await owner.api("POST /api/pages/{pageId}/versions/{number}/restore", {
      pageId,
      number: 1,
      baseVersion: rewritten.version,
    });
    await expect.poll(client.read).toBe("first draft\n\nnotes one two\n");

    const newest = await owner.api("GET /api/pages/{pageId}/versions", { pageId, limit: 2 });
    const older = await owner.api("GET /api/pages/{pageId}/versions", {
      pageId,
      cursor: newest.nextCursor ?? "",
    });
    expect(
      [...newest.items, ...older.items].map(({ kind, number, authors }) => [
        kind,
        number,
        authors.map(({ name }) => name),
      ]),
    ).toEqual([
      ["restore", 5, ["Owner"]],
      ["typing", 4, ["Editor"]],
      ["write", 2, ["Owner"]],
      ["create", 1, ["Owner"]],
    ]);
    expect(await owner.api("GET /api/pages/{pageId}/versions/{number}", { pageId, number: 2 })).toEqual({
      content: "second draft\n\nnotes\n",
    });
    await expect(
      owner.api("GET /api/pages/{pageId}/versions/{number}", { pageId, number: 6 }),
    ).rejects.toMatchObject({ status: 404 });
  });

  test("opening a page is not an edit", async () => {
    const { pageId, version } = await newDocument(owner, driveId, "a b");
    const written = await (await patch(pageId, { content: "a", baseVersion: version })).json();
    const { provider } = await openDocument(editor, pageId);
    provider.disconnect();
    provider.connect();
    await expect.poll(() => provider.synced).toBe(true);
    await server.services.rooms.flush();
    expect((await owner.api("GET /api/pages/{pageId}", { pageId })).version).toBe(written.version);
  });

  test("credits the authenticated sender, not whoever's Yjs client id was used", async () => {
    const { pageId } = await newDocument(owner, driveId);
    const first = await openDocument(owner, pageId);
    first.text.insert(0, "owner ");
    await expect.poll(() => textOf(owner, pageId)).toBe("owner ");
    first.provider.disconnect();
    const forged = new Y.Doc();
    Y.applyUpdate(forged, Y.encodeStateAsUpdate(first.doc));
    forged.clientID = first.doc.clientID;
    forged.getText("content").insert(6, "editor");
    (await rawSocket(editor, pageId)).socket.send(updateMessage(Y.encodeStateAsUpdate(forged)));
    await expect.poll(() => textOf(owner, pageId)).toBe("owner editor");
    expect((await owner.api("GET /api/pages/{pageId}/authorship", { pageId })).spans).toEqual([
      { from: 0, to: 6, authorId: owner.id },
      { from: 6, to: 12, authorId: editor.id },
    ]);
  });
});
