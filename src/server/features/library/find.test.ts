import { expect, test } from "vitest";
import { settled, upload } from "../../../../test/support/indexing.ts";
import { type Caller, invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import type { GroupBy, LibrarySort } from "../../../shared/library.ts";
import { memberActor } from "../../access/credentials.ts";
import { matchesQuery } from "./find.ts";

const server = await testServer();
const { owner } = server;
const { db } = server.services;
const bucketId = await newDrive(owner);
const editor = await invite(owner, "Design Editor", { driveId: bucketId, role: "editor" });
const viewer = await invite(owner, "Viewer", { driveId: bucketId, role: "viewer" });

const JUNE_2021 = Date.UTC(2021, 5, 15);
const FILES: Record<string, { size?: number; date?: number; tags?: string[]; by?: Caller; text?: string }> = {
  "Photos/sunset.jpg": { date: JUNE_2021, tags: ["golden hour"] },
  "Photos/BeachSunsets_02.png": {},
  "Photos/cathedral.jpg": {},
  "Photos/cat.jpg": { tags: ["logo"] },
  "Marketing/Launch/teaser.mp4": { size: 250e6 },
  "Marketing/clip.mp4": { size: 100e6 },
  "Marketing/pricing-2019.pdf": { date: JUNE_2021 },
  "raw.mp4": { size: 900e6 },
  "Pricing.pdf": { date: Date.UTC(2022, 0, 1) },
  "Budget 2019.csv": { by: editor, text: "item,cost\nrent,9" },
  "notes.txt": { text: "We watched the sunset.\nThe video codec was slow. 会議 at the café." },
  "Layoffs/plan.txt": { tags: ["severance"], text: "sunset the team" },
};
const ids: Record<string, string> = {};
for (const [path, { by = owner, text = path }] of Object.entries(FILES))
  ids[path] = await upload(by, bucketId, path, text);
for (const [path, { size, date, tags }] of Object.entries(FILES)) {
  await settled(owner, ids[path]);
  // Too large to upload here, and older than any upload.
  if (size || date)
    await db.updateTable("fileInfo").set({ size, date }).where("pageId", "=", ids[path]).execute();
  if (tags) await owner.api("PATCH /api/files", { fileIds: [ids[path]], addTags: tags });
}
const closedId =
  (await owner.api("GET /api/pages/{pageId}", { pageId: ids["Layoffs/plan.txt"] })).parentId ?? "";
await owner.api("PUT /api/pages/{pageId}/access", { pageId: closedId, restricted: true });

const find = (query: string, who: Caller = editor, more = {}) =>
  who.api("GET /api/buckets/{bucketId}/files", { bucketId, query, ...more });
const titles = async (query: string, who?: Caller, more = {}) =>
  (await find(query, who, more)).items.map(({ title }) => title);
const totals = (query: string, groupBy?: GroupBy, who: Caller = editor) =>
  who.api("GET /api/buckets/{bucketId}/totals", { bucketId, query, groupBy });

test.each([
  ["find photos of sunsets", ["BeachSunsets_02.png", "sunset.jpg"], ["Images"]],
  ["sunsets", ["BeachSunsets_02.png", "notes.txt", "sunset.jpg"], []],
  ["PDFs about pricing from 2021", ["pricing-2019.pdf"], ["PDFs", "2021"]],
  ["videos over 100 MB in Marketing", ["teaser.mp4"], ["Videos", "Over 100 MB", "In Marketing"]],
  ["videos not in the marketing folder", ["raw.mp4"], ["Videos", "Not: In Marketing"]],
  ["spreadsheets I uploaded", ["Budget 2019.csv"], ["Spreadsheets", "Added by you"]],
  [
    "files uploaded by design editor in the past 2 days",
    ["Budget 2019.csv"],
    ["Added by Design Editor", "Added: Past 2 days"],
  ],
  ["tagged logo", ["cat.jpg"], ["Tagged logo"]],
  ["tagged Golden Hour sunset", ["sunset.jpg"], ["Tagged golden hour"]],
  ["untagged JPGs", ["cathedral.jpg"], ["Not: Tagged", "JPEG files"]],
  ['kind:video in:"Marketing/Launch" by:owner', ["teaser.mp4"], ["Videos", "In Launch", "Added by Owner"]],
  ["-kind:pdf pricing", [], ["Not: PDFs"]],
  ["PDFs and spreadsheets", ["Budget 2019.csv", "Pricing.pdf", "pricing-2019.pdf"], ["PDFs", "Spreadsheets"]],
  ["photos of a cat", ["cat.jpg"], ["Images"]],
  ["find the document about sunsets", ["notes.txt"], ["Documents"]],
  ["I'm looking for the budget", ["Budget 2019.csv"], []],
  ["I’d like photos of a cat", ["cat.jpg"], ["Images"]],
  [
    "how many photos do we have?",
    ["BeachSunsets_02.png", "cat.jpg", "cathedral.jpg", "sunset.jpg"],
    ["Images"],
  ],
  ["IT sunsets", [], []],
  ["cathed", ["cathedral.jpg"], []],
  ["Budget 2019", ["Budget 2019.csv"], ["2019"]],
  ["2019 pricing PDFs", ["pricing-2019.pdf"], ["2019", "PDFs"]],
  ["video codec", ["notes.txt"], []],
  ["会議 cafe", ["notes.txt"], []],
  ["photos of giraffes", [], ["Images"]],
  ["folders", ["Launch", "Marketing", "Photos"], ["Folders"]],
  ["%", [], []],
])("%s", async (query, wanted, chips) => {
  const found = await find(query);
  expect(found.items.map(({ title }) => title).sort()).toEqual(wanted);
  expect(found.chips.map(({ label }) => label)).toEqual(chips);
  expect(found.total).toBe(wanted.length);
  expect((await titles(query, editor, { sort: "largest" })).sort()).toEqual(wanted);
  const everywhere = await editor.api("GET /api/search", { q: query });
  expect(everywhere.items.map(({ title }) => title)).toEqual(expect.arrayContaining(wanted));
});

test("a title that is a filter word is found first, and is not counted or acted on", async () => {
  expect((await titles("Photos"))[0]).toBe("Photos");
  expect((await editor.api("GET /api/search", { q: "Photos" })).items[0]?.title).toBe("Photos");
  expect((await totals("Photos")).count).toBe(4);
  const context = { ...server.services, actor: await memberActor(db, editor.id) };
  const all = Object.values(ids);
  expect(await matchesQuery(context, bucketId, "pdf from 2022", all)).toEqual([ids["Pricing.pdf"]]);
  expect(await matchesQuery(context, bucketId, "video codec", all)).toEqual([]);
  expect(await matchesQuery(context, bucketId, "team", all)).toEqual([]);
});

test("a hit has its passage, and a chip says how to search without it", async () => {
  const { items, chips } = await find("text files about sunsets");
  expect(items[0]?.snippet).toContainEqual({ text: "sunset", match: true });
  expect(chips).toEqual([{ type: "kind", label: "Text files", without: "sunsets" }]);
});

test("a closed folder or tag is answered exactly as one that does not exist", async () => {
  for (const [closed, absent, ...queries] of [
    ["layoffs", "payoffs", "in X", "in:X", "files not in X"],
    ["severance", "reverence", "#X", "tagged X", "tag:X"],
  ]) {
    for (const query of queries) {
      const [one, other] = await Promise.all(
        [closed, absent].map((name) => find(query.replace("X", name), viewer)),
      );
      expect(JSON.stringify(one).replaceAll(closed, absent)).toBe(JSON.stringify(other));
    }
    expect(await titles(queries[0].replace("X", closed), owner)).toEqual(["plan.txt"]);
  }
  await expect(find("", viewer, { parentId: closedId })).rejects.toMatchObject({ status: 404 });
  for (const groupBy of ["folder", "tag"] as const)
    expect(JSON.stringify(await totals("", groupBy, viewer))).not.toMatch(/Layoffs|severance/);
});

test("a folder lists folders first, in any order and page by page", async () => {
  const walk = async (sort: LibrarySort) => {
    const seen: string[] = [];
    for (let cursor: string | null = "0"; cursor; ) {
      const page = await find("", editor, { parentId: "top", sort, cursor, limit: 4 });
      expect(page.total).toBe(6);
      seen.push(...page.items.map(({ title }) => title));
      cursor = page.nextCursor;
    }
    return seen;
  };
  expect(await walk("name")).toEqual([
    "Marketing",
    "Photos",
    "Budget 2019.csv",
    "notes.txt",
    "Pricing.pdf",
    "raw.mp4",
  ]);
  expect((await walk("largest")).slice(0, 4)).toEqual(["Marketing", "Photos", "raw.mp4", "notes.txt"]);
  expect((await walk("oldest"))[2]).toBe("Pricing.pdf");
  expect(await titles("what are our largest videos?")).toEqual(["raw.mp4", "teaser.mp4", "clip.mp4"]);
  const parentId = (await find("Marketing")).items[0]?.id;
  expect(await titles("videos", editor, { parentId, sort: "name" })).toEqual(["clip.mp4", "teaser.mp4"]);
  await expect(find("", editor, { cursor: "next" })).rejects.toMatchObject({ status: 400 });
});

test("names sort as people read them, whatever their numbers, case and accents, and after a rename", async () => {
  const driveId = await newDrive(owner);
  const names = ["éclair", "Fig", "IMG_2", "img_009", "IMG_10", "IMG_100", "zest", "ﷺ".repeat(200)];
  for (const name of names.toReversed()) await upload(owner, driveId, `${name}.bin`, name);
  const pageId = await upload(owner, driveId, "zz.bin", "renamed");
  await owner.api("PATCH /api/pages/{pageId}", { pageId, title: "Apple.bin" });
  const wanted = ["Apple", ...names].map((name) => `${name}.bin`);
  expect(await titles("", owner, { bucketId: driveId, parentId: "top" })).toEqual(wanted);
  expect(await titles("bin", owner, { bucketId: driveId, sort: "name" })).toEqual(wanted);
});

test("what is shared out of a closed folder is at the top", async () => {
  const driveId = await newDrive(owner);
  const hidden = await newDocument(owner, driveId, "", { title: "Hidden" });
  const { pageId } = await newDocument(owner, driveId, "", { title: "Shared", parentId: hidden.id });
  const grants = [{ userId: viewer.id, role: "viewer" as const }];
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants });
  expect(await titles("", viewer, { bucketId: driveId, parentId: "top" })).toEqual(["Shared"]);
});

test("totals are grouped, and count a file once whatever its tags", async () => {
  const groups = async (query: string, groupBy: GroupBy) =>
    (await totals(query, groupBy)).groups.map(({ label, count }) => `${label} ${count}`);
  const usage = await viewer.api("GET /api/buckets/{bucketId}/usage", { bucketId });
  expect(usage.count).toBe(11);
  expect(usage.groups[0]).toEqual({ key: "video", label: "Videos", count: 3, size: 1250e6 });
  expect(await totals("videos")).toMatchObject({ count: 3, size: 1250e6, groups: [] });
  expect(await groups("videos", "folder")).toEqual(["Top level 1", "Launch 1", "Marketing 1"]);
  expect(await groups("before 2023", "month")).toEqual(["June 2021 2", "January 2022 1"]);
  expect(await groups("", "person")).toEqual(["Owner 10", "Design Editor 1"]);
  expect((await groups("photos", "tag")).sort()).toEqual(["No tag 2", "golden hour 1", "logo 1"]);
  const west = { bucketId, query: "PDFs", groupBy: "year", utcOffset: -300 } as const;
  expect((await viewer.api("GET /api/buckets/{bucketId}/totals", west)).groups).toMatchObject([
    { key: "2021", count: 2 },
  ]);
});
