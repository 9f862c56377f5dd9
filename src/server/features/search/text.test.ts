import { expect, test } from "vitest";
import { type Caller, invite, keyOf, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";

const { owner } = await testServer();

const titles = async (driveId: string, q: string, who: Caller = owner, limit = 20) =>
  (await who.api("GET /api/search", { q, driveId, limit })).items.map((item) => item.title);

async function driveWith(pages: Record<string, string>) {
  const driveId = await newDrive(owner);
  for (const [title, content] of Object.entries(pages)) await newDocument(owner, driveId, content, { title });
  return driveId;
}

test("an exact title is on top, then other titles, then text by rank", async () => {
  const driveId = await driveWith({
    Once: "The budget came up among many other matters of the day.",
    "Old budget": "",
    Often: "Budget, budget and budget again.",
    "Budget for next year": "",
    budget: "Nothing here.",
    Unrelated: "Nothing here.",
  });
  expect(await titles(driveId, "Budget")).toEqual([
    "budget",
    "Budget for next year",
    "Old budget",
    "Often",
    "Once",
  ]);
  expect(await owner.api("GET /api/search", { q: "budget", driveId, limit: 4 })).toMatchObject({
    truncated: true,
  });
  expect(await owner.api("GET /api/search", { q: "budget", driveId, limit: 5 })).toMatchObject({
    truncated: false,
  });
});

test("pages that dwell on a word come first, in one order whatever the limit", async () => {
  const counts = [3, 12, 1, 4, 6];
  const padding = Array.from({ length: 400 }, (_, index) => `reed${index}`).join(" ");
  const driveId = await driveWith(
    Object.fromEntries(counts.map((count) => [`No. ${count}`, "owl owls ".repeat(count) + padding])),
  );
  const all = counts.toSorted((a, b) => b - a).map((count) => `No. ${count}`);
  for (const limit of [1, 2, 4, 20])
    expect(await titles(driveId, "owls", owner, limit)).toEqual(all.slice(0, limit));
});

test("every word must be there, in the title or the text, and only the last may be unfinished", async () => {
  const driveId = await driveWith({ Pricing: "annual discount", Other: "annual report" });
  expect(await titles(driveId, "pricing annual disc")).toEqual(["Pricing"]);
  expect(await titles(driveId, "ann discount")).toEqual([]);
});

test.each([
  ["resume cafe", "Un RÉSUMÉ au café"],
  ["CAFÉ", "cafe\u0301 noir"],
  ["strasse lodz", "Straße in Łódź"],
  ["οδος", "ΟΔΌΣ"],
  ["привет", "Привет, мир"],
  ["istanbul", "İSTANBUL"],
  ["猫", "我的猫很可爱"],
  ["爱", "我的猫很可爱"],
  ["会議", "明日の会議室を予約"],
  ["データ", "新しいﾃﾞｰﾀベース"],
  ["api 设计", "关于API设计的说明"],
  ["회의", "내일 회의를 합니다"],
  ["हिन्दी", "यह हिन्दी है"],
  ["🎉", "Shipped🎉"],
  ["acme", "Acme™ anvils"],
  ["x".repeat(3000 / 4), "x".repeat(3000)],
])("%s finds and marks its page", async (q, content) => {
  const driveId = await driveWith({ Wanted: content, Other: "别的东西 議会" });
  const { items } = await owner.api("GET /api/search", { q, driveId });
  expect(items.map((item) => item.title)).toEqual(["Wanted"]);
  expect(items[0]?.snippet.some((part) => part.match)).toBe(true);
});

test("punctuation and operators are plain text", async () => {
  const driveId = await driveWith({
    "C#": "",
    "C++": "",
    "???": "",
    Logic: "this AND that, NOT o'clock near 100%",
  });
  for (const q of [
    '"this',
    "this AND",
    "NOT that",
    "-that",
    "that:*",
    "NEAR(this)",
    "o'clock",
    "this & !that\\",
  ])
    expect(await titles(driveId, q), q).toEqual(["Logic"]);
  for (const q of ["this OR absent", "%", "_", "*", '"', "'", "\\"])
    expect(await titles(driveId, q), q).toEqual([]);
  expect((await titles(driveId, "c++"))[0]).toBe("C++");
  expect(await titles(driveId, "??")).toEqual(["???"]);
  expect(await titles(driveId, " ")).toHaveLength(4);
});

test("a snippet is the best line as plain text, without link targets", async () => {
  const driveId = await newDrive(owner);
  const target = await newDocument(owner, driveId);
  const content = `A launch.\n\n- The **launch** [plan](/p/${target.id}) is <b>ready</b>\n`;
  const { id } = await newDocument(owner, driveId, content, { title: "Status", parentId: target.id });
  const { items } = await owner.api("GET /api/search", { q: "launch pla", driveId });
  expect(items).toMatchObject([{ id, driveId, type: "DOCUMENT", path: "/Notes/Status" }]);
  expect(items[0]?.snippet).toEqual([
    { text: "The ", match: false },
    { text: "launch", match: true },
    { text: " ", match: false },
    { text: "plan", match: true },
    { text: " is <b>ready</b>", match: false },
  ]);
  expect(await titles(driveId, target.id)).toEqual([]);
});

test("rights and the trash filter before the limit", async () => {
  const driveId = await driveWith({ Open: "a long page that mentions the merger just once" });
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const closed = await newDocument(owner, driveId, "merger merger", { title: "Merger" });
  await newDocument(owner, driveId, "merger merger", { title: "Merger terms", parentId: closed.id });
  const binned = await newDocument(owner, driveId, "merger merger", { title: "Merger draft" });
  expect(await titles(driveId, "merger", viewer)).toHaveLength(4);
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: closed.id, restricted: true });
  await owner.api("DELETE /api/pages/{pageId}", { pageId: binned.id });
  for (const [mode, q] of [
    ["text", "merger"],
    ["text", ""],
    ["regex", "merger"],
    ["glob", "*"],
  ] as const) {
    const found = await viewer.api("GET /api/search", { q, mode, driveId, limit: 1 });
    expect(found).toMatchObject({ items: [{ title: "Open" }], truncated: false });
  }
  const outsider = await invite(owner, "Outsider");
  expect((await outsider.api("GET /api/search", { q: "merger" })).items).toEqual([]);
  await expect(titles(driveId, "merger", outsider)).rejects.toMatchObject({ status: 404 });
  await expect(titles(driveId, "merger", await keyOf(owner, ["write"]))).rejects.toMatchObject({
    status: 403,
  });
});

test("the tools search one drive or all of them", async () => {
  const first = await driveWith({ One: "The **quokka** census" });
  const second = await driveWith({ Two: "quokka" });
  expect((await owner.api("GET /api/search/text", { query: "quokka", driveId: first })).items).toMatchObject([
    { title: "One", snippet: "The quokka census" },
  ]);
  for (const searchType of ["text", "regex"] as const) {
    const { items } = await owner.api("GET /api/search/drives", { searchQuery: "quokka", searchType });
    expect(items.map((item) => item.driveId).sort()).toEqual([first, second].sort());
  }
});
