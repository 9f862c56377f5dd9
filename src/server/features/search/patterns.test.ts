import fc from "fast-check";
import { expect, test } from "vitest";
import { type Caller, invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const { owner } = await testServer();

const regex = (driveId: string, pattern: string, limit = 20) =>
  owner.api("GET /api/search/regex", { driveId, pattern, limit });
const glob = async (driveId: string, pattern: string, who: Caller = owner) =>
  (await who.api("GET /api/search/glob", { driveId, pattern })).items.map((item) => item.path);

test("a regex gives the lines that read_page gives", async () => {
  const driveId = await newDrive(owner);
  const { pageId } = await newDocument(
    owner,
    driveId,
    "first\r\n\r\nodd\u2028break\nTODO: ship 12\nTODO: later\n",
  );
  const { items } = await regex(driveId, "^TODO: \\w+ \\d+$");
  expect(items).toMatchObject([
    { id: pageId, lines: [{ line: 4, text: "TODO: ship 12" }], matchingLines: 1 },
  ]);
  const read = await owner.api("GET /api/pages/{pageId}/lines", { pageId, lineStart: 4, lineEnd: 4 });
  expect(read.content).toBe("4\tTODO: ship 12\n");
  expect((await regex(driveId, "^$")).items[0]?.lines).toEqual([{ line: 2, text: "" }]);
  expect((await regex(driveId, "^Notes$")).items).toMatchObject([{ id: pageId, lines: [] }]);
});

test("a regex may be written as other dialects write it", async () => {
  const driveId = await newDrive(owner);
  await newDocument(owner, driveId, 'Ticket ABC-123 costs 50%_ {"net"} ПРИВЕТ c:\\temp');
  const found = [
    "(?i)ticket abc",
    "(?i)привет",
    "ABC\\-\\d+",
    "[[:upper:]]{3}-",
    "(?<=ABC-)123",
    '50%_ {"net',
    '"net"\\}',
    "c:\\\\temp",
  ];
  for (const pattern of found) expect((await regex(driveId, pattern)).items, pattern).toHaveLength(1);
  for (const pattern of ["ticket", "50%%"]) expect((await regex(driveId, pattern)).items).toEqual([]);
  for (const pattern of ["(open", "*", "", "a".repeat(1001)])
    await expect(regex(driveId, pattern)).rejects.toMatchObject({ status: 400 });
});

test("the trigram index never hides a match", async () => {
  const driveId = await newDrive(owner);
  const words = ["alpha", "Beta", "gam ma", "dél", "DÉL", "会議室", "a_b%", "x"];
  const text = fc.array(fc.constantFrom(...words), { maxLength: 4 }).map((parts) => parts.join(""));
  const texts = fc.sample(text, { seed: 1, numRuns: 25 });
  for (const [index, content] of texts.entries())
    await newDocument(owner, driveId, content, { title: `${index}` });
  const { pattern } = fc.letrec<{ pattern: string }>((tie) => ({
    pattern: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...words),
      fc
        .tuple(tie("pattern"), fc.constantFrom("", "|", ".*", "?"), tie("pattern"))
        .map(([left, between, right]) => `${left}${between}${right}`),
      fc
        .tuple(fc.constantFrom("(", "(?:", "(?!q)("), tie("pattern"), fc.constantFrom("", "*", "+", "{0,2}"))
        .map(([open, inner, count]) => `${open}${inner})${count}`),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(pattern, fc.boolean(), async (source, ignoreCase) => {
      const plain = new RegExp(source, ignoreCase ? "iu" : "u");
      const wanted = texts.flatMap((content, index) => (plain.test(content) ? `${index}` : []));
      const { items } = await regex(driveId, (ignoreCase ? "(?i)" : "") + source, 100);
      expect(items.map((item) => item.title).sort()).toEqual(wanted.sort());
    }),
    { seed: 1, numRuns: 120 },
  );
});

test("the index of shapes never hides a match", async () => {
  const driveId = await newDrive(owner);
  const characters = fc.constantFrom(..."019AKaks- .é\t😀\u212a\n");
  const texts = fc.sample(fc.string({ unit: characters, minLength: 3, maxLength: 12, size: "max" }), {
    seed: 2,
    numRuns: 40,
  });
  for (const [index, content] of texts.entries())
    await newDocument(owner, driveId, content, { title: `${index}` });
  const atoms =
    "\\d \\w \\s \\W . - \\. k é [a-z] [A-Z0-9] [^a-z] \\p{L} (\\d-|a) (?:[a-z]\\d?) (?:\\w\\w)".split(" ");
  const counted = fc.tuple(
    fc.constantFrom(...atoms),
    fc.constantFrom("", "", "", "+", "?", "{2}", "{2,4}", "{4}", "\\b", "|"),
  );
  const pattern = fc
    .array(counted, { minLength: 2, maxLength: 4 })
    .map((parts) => parts.flat().join("").replace(/\|$/, ""));
  await fc.assert(
    fc.asyncProperty(pattern, fc.boolean(), async (source, ignoreCase) => {
      const plain = new RegExp(source, ignoreCase ? "isu" : "su");
      const lines = (content: string, index: number) => [
        `${index}`,
        ...content.replace(/\n$/, "").split("\n"),
      ];
      const wanted = texts.flatMap((content, index) =>
        lines(content, index).some((line) => plain.test(line)) ? `${index}` : [],
      );
      const { items } = await regex(driveId, (ignoreCase ? "(?i)" : "") + source, 100);
      expect(items.map((item) => item.title).sort()).toEqual(wanted.sort());
    }),
    { seed: 2, numRuns: 100 },
  );
});

test("a pattern that backtracks is answered, or stopped and said to be", async () => {
  const driveId = await newDrive(owner);
  await newDocument(owner, driveId, `${"a".repeat(60)}!\naaaa`, { title: `${"a".repeat(200)}!` });
  expect(await regex(driveId, "^(a+)+$")).toMatchObject({
    items: [{ lines: [{ line: 2 }] }],
    truncated: false,
  });
  const stopped = { items: [], truncated: true, note: expect.stringContaining("stopped") };
  expect(await regex(driveId, "^(a+)+\\1$")).toMatchObject(stopped);
  expect(await owner.api("GET /api/search/glob", { driveId, pattern: `${"*a".repeat(20)}*b` })).toMatchObject(
    stopped,
  );
  expect((await regex(driveId, "aaaa$")).items).toHaveLength(1);
});

test("the longest queries, on the longest line, get an answer", async () => {
  const driveId = await newDrive(owner);
  await newDocument(owner, driveId, "ab".repeat(1_900_000));
  const distinct = (first: number, count: number) =>
    Array.from({ length: count }, (_, at) => String.fromCodePoint(first + at));
  const queries = [
    ["text", distinct(0x4e00, 1000).join("")],
    [
      "regex",
      distinct(0x4e00, 250)
        .map((char) => char.repeat(3))
        .join("|"),
    ],
    ["regex", `${"(one|two".repeat(100)}${")".repeat(100)}`],
    ["regex", "^((((a)|(b))))*z"],
    ["regex", "z\\pL{1000}".repeat(100)],
    ["glob", `${"{x,".repeat(240)}${"}".repeat(240)}`],
  ] as const;
  for (const [mode, q] of queries)
    expect((await owner.api("GET /api/search", { q, mode, driveId })).items).toEqual([]);
});

test("cut results say so", async () => {
  const driveId = await newDrive(owner);
  for (let page = 0; page < 3; page++)
    await newDocument(owner, driveId, `${"x".repeat(500)} hit\n`.repeat(25));
  const { items, truncated, note } = await regex(driveId, "hit", 2);
  expect([items.length, items[0]?.lines?.length, items[0]?.matchingLines, truncated]).toEqual([
    2,
    10,
    25,
    true,
  ]);
  expect(items[0]?.lines?.[0]?.text).toBe("…hit");
  expect(note).toContain("More pages match");
});

test("globs match paths, and titles at any depth", async () => {
  const driveId = await newDrive(owner);
  const add = async (title: string, parentId?: string) =>
    (await newDocument(owner, driveId, "", { title, parentId })).id;
  const projects = await add("Projects");
  await add("Plan (2024)", await add("Café", projects));
  await add("Plan B+ | v2", projects);
  await add("[Draft] $5 ^up");
  const [cafe, old, other] = ["/Projects/Café", "/Projects/Café/Plan (2024)", "/Projects/Plan B+ | v2"];
  expect(await glob(driveId, "plan*")).toEqual([old, other]);
  expect(await glob(driveId, "/Projects/*")).toEqual([cafe, other]);
  expect(await glob(driveId, "projects/**")).toEqual(["/Projects", cafe, old, other]);
  expect(await glob(driveId, "projects/**/*")).toEqual([cafe, old, other]);
  expect(await glob(driveId, "**/cafe/Plan (20[0-9]?)")).toEqual([old]);
  expect(await glob(driveId, "{cafe,plan b+ | v2}")).toEqual([cafe, other]);
  expect(await glob(driveId, "[Draft] $5 ^up")).toEqual(["/[Draft] $5 ^up"]);
  expect(await glob(driveId, "/p*/")).toEqual(["/Projects"]);
  expect(await glob(driveId, "/Plan*")).toEqual([]);
});

test("a glob cannot probe the title of a hidden ancestor", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const hidden = await newDocument(owner, driveId, "", { title: "Layoffs" });
  const shared = await newDocument(owner, driveId, "", { title: "Schedule", parentId: hidden.id });
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: hidden.id, restricted: true });
  const grants = [{ userId: viewer.id, role: "viewer" as const }];
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: shared.id, restricted: true, grants });
  expect(await glob(driveId, "L*/*")).toEqual(["/Layoffs/Schedule"]);
  for (const probe of ["L*/*", "Layoffs/**", "*/Schedule"])
    expect(await glob(driveId, probe, viewer)).toEqual([]);
  expect(await glob(driveId, "/Schedule", viewer)).toEqual(["/Schedule"]);
});
