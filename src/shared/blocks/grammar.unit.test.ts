import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../limits.ts";
import { insertAt, readPage, removeFrom } from "./page.ts";
import { readBlock, writeBlock } from "./read.ts";

const fence = (body: string) => `\`\`\`block\n${body}\n\`\`\``;
const ui = (components: string) => `type: ui\nqueries: {all: ""}\ncomponents: ${components}`;

describe("a block as people type it", () => {
  const clean = readBlock(fence("type: query\nquery: '2026'\nview: list\nlimit: 5")).block;
  test.each([
    ["CRLF", "```block\r\ntype: query\r\nquery: 2026\r\nview: list\r\nlimit: 5\r\n```\r\n"],
    ["capitals", "``` Block \ntype: Query\nquery: 2026\nview: LIST\nlimit: '5'\n```  "],
    [
      "tildes and comments",
      "~~~block\n# Ours\ntype: query # live\nquery: 2026\nview: list\nlimit: 5\ntitle:\n~~~",
    ],
    ["an indent", "Text\n\n  ```block\n  type: query\n  query: 2026\n  view: list\n  limit: 5\n  ```"],
    ["JSON", fence('{"type": "query", "query": 2026, "view": "list", "limit": 5}')],
  ])("with %s", (_, text) => {
    expect(clean).toMatchObject({ type: "query", query: "2026", view: "list", limit: 5 });
    expect(readPage(text).map(({ block, error }) => error ?? block)).toEqual([clean]);
  });

  test.each([
    ["type: poll", 'type: "poll" is not one of query, graph'],
    ["type: constructor", "is not one of"],
    ["query: cats", "type: must be one of"],
    ["type: query\ncolour: red", "colour: no such field"],
    ["type: query\n__proto__: red", "__proto__: no such field"],
    ["type: query\nview: cards", 'view: "cards" is not one of grid, list, table'],
    ["type: query\nlimit: 1000", "limit: must be a whole number"],
    ["type: query\nquery: photos #beach", "Line 3: Put quotes"],
    ["type: query\nquery: #beach", "Line 3: Put quotes"],
    ["type: query\nquery: *.jpg", "Line 3: Put quotes"],
    ["type: query\ntitle: Photos: best", "Line 3: Put quotes"],
    ["type: query\nquery: [a, b]", "query: must be text"],
    ["type: query\ntype: note", "Line 3: Map keys must be unique"],
    ["just words", "A block is lines of"],
    ["", "A block is lines of"],
    ["type: graph\nchart: timeline\nby: tag", "by: a timeline"],
    ["type: embed\npageId: ../x", "is not an id"],
    ["type: note", "text: must be filled in"],
    [ui("[{type: script}]"), 'components[0].type: "script" is not one of'],
    [ui("[{type: stat, source: all, onClick: run}]"), "components[0].onClick: no such field"],
    [ui("[{type: text, text: <script>run()</script>}]"), "components[0].text: a Custom UI holds no HTML"],
    [
      ui("[{type: tabs, tabs: [{label: A, components: [{type: table, source: cats}]}]}]"),
      'components[0].tabs[0].components[0].source: "cats" is not a name under queries (all)',
    ],
    [ui(`${"[{type: layout, components: ".repeat(20)}[]${"}]".repeat(20)}`), "levels deep"],
    [`a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "levels deep"],
    ["a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]", "Aliases are not read"],
    [`type: note\ntext: ${"x".repeat(LIMITS.blocks.chars)}`, "holds at most"],
    ["type: note\ntext: |\n  ```js\n  run()\n  ```", "start and end the block with ````"],
  ])("is refused with its place, case %#", (body, message) => {
    expect(readPage(fence(body))[0]?.error).toContain(message);
  });

  test("that is never closed says so", () => {
    expect(readPage("```block\ntype: query\n\nMore")[0]?.error).toContain("not closed");
    expect(readPage(`\`\`\`block\ntype: query\n\n${fence("type: query")}`)[0]?.error).toContain("not closed");
  });
});

test("a fence inside other code, a list or a quote is only code", () => {
  const block = fence("type: query");
  const text = `\`\`\`\`md\n${block}\n\`\`\`\`\n\n- \`\`\`js\n  x\n  \`\`\`\n\n> \`\`\`block\n> \`\`\`\n\n${block}`;
  expect(readPage(text).map(({ startLine, endLine }) => [startLine, endLine])).toEqual([[14, 16]]);
});

test("blocks past a page's limits show an error, and lists nested without end hide none", () => {
  const overLimit = (text: string, count: number) =>
    readPage(`${fence(`type: note\ntext: ${text}`)}\n`.repeat(count)).filter(({ error }) =>
      error?.includes("at most"),
    );
  expect(overLimit("a", LIMITS.blocks.perPage + 1)).toHaveLength(1);
  expect(overLimit("a".repeat(45_000), 8)).toHaveLength(2);
  expect(readPage(`${"- ".repeat(100_000)}a\n\n${fence("type: query")}`)).toMatchObject([
    { block: { type: "query" } },
  ]);
});

test("missing and copied ids become ids that outlast other blocks", () => {
  const blocks = ["type: query", "id: a\ntype: query", "id: a\ntype: query", "type: graph", "type: graph"];
  const ids = readPage(blocks.map(fence).join("\n\n")).map(({ id }) => id);
  expect(new Set(ids).size).toBe(5);
  expect(ids[1]).toBe("a");
  expect(readPage(blocks.slice(1).map(fence).join("\n\n")).map(({ id }) => id)).toEqual(ids.slice(1));
});

test("a rewrite keeps comments and changes only its field", () => {
  const old = fence("# Ours\ntype: query\nquery: 'cats' # pets\nlimit: 5");
  expect(writeBlock({ ...readBlock(old).fields, limit: "6" }, old)).toBe(old.replace("5", "6"));
});

test("any text survives being written into a page, and the page survives it", () => {
  const pieces = [
    "```",
    "````",
    "~~~",
    "\n",
    "\n\n",
    " ",
    "\t",
    "#",
    " #a",
    ": ",
    "*a",
    "&a",
    "!",
    "-",
    "'",
    '"',
    "a",
    "é",
    "|",
    "---",
    "null",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, texts, (first, text) => {
      const fields = { id: "a", type: "note", text, title: text };
      const page = insertAt(
        "Above\n\nBelow\n",
        5,
        writeBlock(fields, writeBlock({ ...fields, text: first })),
      );
      const [block, ...others] = readPage(page);
      expect([block?.fields, others]).toEqual([fields, []]);
      expect(block && removeFrom(page, block)).toBe("Above\n\nBelow\n");
    }),
    { seed: 1, numRuns: 1000 },
  );
});
