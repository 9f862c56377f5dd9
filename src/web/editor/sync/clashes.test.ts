import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as Y from "yjs";
import { diffHunks } from "../../../shared/hunks.ts";
import { applyRemote, type Choice, locate, rejected } from "./clashes.ts";
import { decodeEdits, editsOf, encodeEdits, Unsaved } from "./unsaved.ts";

function device(clientID: number) {
  const unsaved = new Unsaved();
  const doc = new Y.Doc({ gcFilter: unsaved.mayCollect });
  doc.clientID = clientID;
  doc.on("afterTransaction", (transaction) => transaction.local && unsaved.add(editsOf(transaction)));
  return { doc, unsaved, text: doc.getText("content") };
}

/** As the server applies an agent's write. */
function rewrite(text: Y.Text, wanted: string) {
  for (const { from, to, text: insert } of diffHunks(text.toString(), wanted).reverse()) {
    text.delete(from, to - from);
    text.insert(from, insert);
  }
}

/** As someone types: only the characters that differ. */
function type(text: Y.Text, wanted: string) {
  const now = text.toString();
  let [head, tail] = [0, 0];
  const most = Math.min(now.length, wanted.length);
  while (head < most && now[head] === wanted[head]) head++;
  while (head + tail < most && now.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  text.delete(head, now.length - head - tail);
  let at = head;
  for (const character of wanted.slice(head, wanted.length - tail)) {
    text.insert(at, character);
    at += character.length;
  }
  return at;
}

function meet(base: string, mine: string[], theirs: string, { id = 1, reload = false } = {}) {
  const server = new Y.Doc();
  server.clientID = 50;
  server.getText("content").insert(0, base);
  let me = device(id);
  Y.applyUpdate(me.doc, Y.encodeStateAsUpdate(server));
  const caret = mine.map((step) => type(me.text, step)).at(-1);
  if (reload) {
    const next = device(id + 1);
    next.unsaved.add(decodeEdits(encodeEdits(me.unsaved.edits)));
    Y.applyUpdate(next.doc, Y.encodeStateAsUpdate(me.doc));
    me = next;
  }
  server.clientID = 51;
  rewrite(server.getText("content"), theirs);
  const update = Y.encodeStateAsUpdate(server, Y.encodeStateVector(me.doc));
  const outcome = applyRemote(me.text, update, "server", me.unsaved.edits, caret);
  Y.applyUpdate(server, Y.encodeStateAsUpdate(me.doc));
  expect(server.getText("content").toString()).toBe(me.text.toString());
  return { ...outcome, ...me, server, result: me.text.toString() };
}

const page = (passage: string) => `# Plan\n\n${passage}\n\nThe end.`;

// Yjs orders concurrent insertions by client id, so each case runs with mine lower and higher.
describe.each([
  { id: 1, reload: false },
  { id: 99, reload: false },
  { id: 1, reload: true },
  { id: 99, reload: true },
])("client $id, reloaded: $reload", (options) => {
  test.each([
    [
      "inside a rewritten sentence",
      "We ship on a good day.",
      "We ship on a very good day.",
      "Launch is postponed.",
    ],
    [
      "over the same word",
      "Meet on Thursday at noon.",
      "Meet on Saturday at noon.",
      "Meet on Friday at noon.",
    ],
    [
      "on the end of a replaced word",
      "It is a good plan for us.",
      "It is a goodly plan for us.",
      "It is a bad plan for us.",
    ],
    [
      "at the end of a rewritten line",
      "Old words here",
      "Old words here and more",
      "Something else entirely",
    ],
    [
      "over a sentence that they added to",
      "We ship on a good day",
      "Launch is postponed",
      "We ship on a very good day",
    ],
    ["in Chinese", "我们星期四开会。", "我们星期四下午开会。", "计划已经取消！"],
    ["among emoji", "Team 😀 ships 🚀 soon", "Team 😀 ships 🎉🚀 soon", "Nobody 👩‍👩‍👧 launches"],
  ])("typing %s keeps both versions", (_, base, mine, theirs) => {
    const { result, clashes } = meet(page(base), [page(mine)], page(theirs), options);
    expect(result).toBe(page(`${theirs}\n\n${mine}`));
    expect(clashes).toHaveLength(1);
  });

  test.each([
    [
      "another word of the line",
      "One two three four five.",
      "One two three four extra five.",
      "Uno two three four five.",
      "Uno two three four extra five.",
    ],
    [
      "the word before",
      "We meet on Thursday, all of us.",
      "We meet on Thursday at noon, all of us.",
      "We meet on Friday, all of us.",
      "We meet on Friday at noon, all of us.",
    ],
    [
      "the paragraph above a new one",
      "Old words",
      "Old words\n\nMy own",
      "Fresh text",
      "Fresh text\n\nMy own",
    ],
  ])("a change to %s merges without a clash", (_, base, mine, theirs, merged) => {
    const { result, clashes } = meet(page(base), [page(mine)], page(theirs), options);
    expect(result).toBe(page(merged));
    expect(clashes).toEqual([]);
  });

  test("a deleted paragraph comes back whole, and its neighbours are not doubled", () => {
    const { result, clashes } = meet(
      page("Some old words."),
      [page("Some dear old words.")],
      "# Plan\n\nThe end.",
      options,
    );
    expect(result).toBe(page("Some dear old words."));
    expect(clashes).toHaveLength(1);
  });

  test("their version keeps words that only I deleted", () => {
    const steps = ["Alpha beta gamma, then delta", "Alpha new beta gamma, then delta"];
    const { result } = meet(
      "Alpha beta gamma, then delta epsilon",
      steps,
      "One two gamma, then delta epsilon",
      options,
    );
    expect(result).toBe("One two gamma, then delta epsilon\n\nAlpha new beta gamma, then delta");
  });

  test("list items stay in one list, and each passage gets its own clash", () => {
    const steps = ["- buy oat milk\n- keep\n- call home", "- buy oat milk\n- keep\n- call my home"];
    const { result, clashes } = meet(
      "- buy milk\n- keep\n- call home",
      steps,
      "- sell eggs\n- keep\n- write soon",
      options,
    );
    expect(result).toBe("- sell eggs\n- buy oat milk\n- keep\n- write soon\n- call my home");
    expect(clashes).toHaveLength(2);
  });
});

test.each<[Choice, string]>([
  ["mine", "One and two."],
  ["theirs", "Three four!"],
  ["both", "Three four!\n\nOne and two."],
])("keeping %s, after the text has moved", (choice, kept) => {
  const { text, clashes } = meet(page("One two."), [page("One and two.")], page("Three four!"));
  text.insert(0, "Later. ");
  const { from = 0, to = 0 } = rejected(text, JSON.parse(JSON.stringify(clashes[0])), choice) ?? {};
  text.delete(from, to - from);
  expect(text.toString()).toBe(`Later. ${page(kept)}`);
});

test("the caret follows my text into my version", () => {
  const { result, caret } = meet(page("One two."), [page("One and two.")], page("Three four!"));
  expect(result.slice(0, caret)).toBe("# Plan\n\nThree four!\n\nOne and ");
});

test("the server's echo of my own replacement is no clash", () => {
  const { doc, text, unsaved } = device(1);
  const other = new Y.Doc();
  other.getText("content").insert(0, "Thursday");
  Y.applyUpdate(doc, Y.encodeStateAsUpdate(other));
  type(text, "Monday");
  expect(applyRemote(text, Y.encodeStateAsUpdate(doc), "server", unsaved.edits).clashes).toEqual([]);
  expect(text.toString()).toBe("Monday");
});

test("whatever they rewrite, my words survive whole, and a clash holds only clean text", () => {
  const word = fc.constantFrom("red", "green", "blue", "😀", "会议", "tall", "\n", "\n\n");
  const prose = fc.array(word, { minLength: 1, maxLength: 12 });
  const property = fc.property(prose, prose, fc.nat(), fc.constantFrom(1, 99), (base, theirs, at, id) => {
    const mine = base.toSpliced(at % (base.length + 1), 0, "MINE").join(" ");
    const { result, clashes, text } = meet(base.join(" "), [mine], theirs.join(" "), { id });
    expect(result.split("MINE")).toHaveLength(2);
    expect(result.isWellFormed()).toBe(true);
    for (const clash of clashes) {
      const bounds = locate(text, clash);
      expect(mine).toContain(result.slice(bounds?.mine.from, bounds?.mine.to));
      const { from = 0, to = 0 } = rejected(text, clash, "theirs") ?? {};
      expect(result.slice(0, from) + result.slice(to)).toBe(theirs.join(" "));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("an answer covers only the edits made before its request", () => {
  const { text, unsaved } = device(1);
  text.insert(0, "a");
  const first = unsaved.ask() ?? 0;
  text.insert(1, "b");
  expect(unsaved.ask()).toBeUndefined();
  unsaved.answered(first);
  expect(unsaved.edits.inserted.list()).toEqual([[1, 1, 2]]);
  const lost = unsaved.ask() ?? 0;
  unsaved.abandon();
  const again = unsaved.ask() ?? 0;
  unsaved.answered(lost);
  expect(unsaved.edits.inserted.empty).toBe(false);
  unsaved.answered(again);
  expect(unsaved.edits.inserted.empty).toBe(true);
});
