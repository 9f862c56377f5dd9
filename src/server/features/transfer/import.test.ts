import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { type Files, importZip, readDrive, zipOf } from "../../../../test/support/transfer.ts";
import { LIMITS } from "../../../shared/limits.ts";

const server = await testServer();
const { owner } = server;

async function imported(files: Files) {
  const driveId = await newDrive(owner);
  const result = await importZip(owner, driveId, await zipOf(files));
  const pages = await readDrive(owner, driveId);
  const texts = Object.fromEntries(pages.map(({ path, text }) => [path, text]));
  return { ...result, texts, tree: pages.map(({ path, type }) => `${type} ${path}`) };
}

async function stored() {
  const { db, settings } = server.services;
  const counts = (["pages", "documentLog", "blobs", "imports"] as const).map(
    async (table) => (await db.selectFrom(table).selectAll().execute()).length,
  );
  const files = readdirSync(settings.dataDir, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && entry.parentPath !== join(settings.dataDir),
  );
  return [...(await Promise.all(counts)), files.length];
}

const B = "/p/{/site/My Café}";
const PNG = "/api/pages/{/site/img/a (1).png}/file";

test("links of every form hold ids, and code is left alone", async () => {
  const cases = [
    ["[x](../My%20Caf%C3%A9.md)", `[x](${B})`],
    ['[x](<../My Café.md#a b> "T")', `[x](${B}#a%20b "T")`],
    ["[x](../my%20cafe%CC%81.MD)", `[x](${B})`],
    ["[x](/My%20Café#top)", `[x](${B}#top)`],
    ["[a [b] c](..\\My%20Café.html)", `[a [b] c](${B})`],
    ["[r]: <../My Café.md> 'T'", `[r]: ${B} 'T'`],
    ["[^n]: [x](../My%20Café.md)", `[^n]: [x](${B})`],
    ["[![i](../img/a%20\\(1\\).png)](../img/)", `[![i](${PNG})](/p/{/site/img})`],
    ['<img width="9" src="../img/a (1).png">', `<img width="9" src="${PNG}">`],
    ["`[x](../img)` \\[x](../img) [x](#top) [x](https://example.com/img) [x](gone.md)"],
    ["```\n[x](../img) [[My Café]]\n```"],
    ["    [x](../img)"],
    ['<pre><a href="../img">x</a></pre>'],
  ];
  const text = (side: number) =>
    `---\nsee: "[x](../img)"\n---\n${cases.map((pair) => pair.at(side)).join("\n\n")}`;
  const { texts, warnings, counts } = await imported({
    "site/guide/a.md": text(0),
    "site/My Café.md": "",
    "site/img/a (1).png": "png",
  });
  expect(texts["/site/guide/a"]).toBe(text(-1));
  expect(counts).toMatchObject({ links: 10, brokenLinks: 1 });
  expect(warnings).toEqual([{ path: "site/guide/a.md", message: expect.stringContaining("gone.md") }]);
});

test("files as people save them", async () => {
  const { tree, texts, warnings, skipped } = await imported({
    "win\\10.MD": "\uFEFF# Ten\r\n",
    "win\\9.markdown": "nine",
    ["./é.md".normalize("NFD")]: "",
    "empty/": "",
    "__MACOSX/._é.md": "x",
    "win/.DS_Store": "x",
    ".git/a.md": "x",
    "latin.md": Buffer.from("café", "latin1"),
    "latin/child.md": "",
    "wide.md": Buffer.from("text", "utf16le"),
  });
  expect(tree).toEqual([
    "DOCUMENT /é",
    "FOLDER /empty",
    "FOLDER /latin",
    "FILE /latin/latin.md",
    "DOCUMENT /latin/child",
    "FILE /wide.md",
    "FOLDER /win",
    "DOCUMENT /win/9",
    "DOCUMENT /win/10",
  ]);
  expect(texts["/win/10"]).toBe("# Ten\n");
  expect(skipped).toEqual([".git"]);
  expect(warnings).toEqual(
    ["latin.md", "wide.md"].map((path) => ({ path, message: expect.stringContaining("not UTF-8") })),
  );
});

test("an Obsidian vault", async () => {
  const { texts } = await imported({
    ".obsidian/app.json": "{}",
    "Home.md":
      "[[plan]] [[Old/Plan#Next Steps|next]] [[#Top]] ![[pic.png|300]] ![](pic.png) ![[v1.2]] [[None]]\n\n|a|\n|-|\n|[[Plan\\|p]]|",
    "Work/Plan.md": "",
    "Work/v1.2.md": "",
    "Work/Old/Plan.md": "",
    "assets/pic.png": "",
  });
  const pic = "(/api/pages/{/assets/pic.png}/file)";
  expect(texts["/Home"]).toBe(
    `[plan](/p/{/Work/Plan}) [next](/p/{/Work/Old/Plan}#next-steps) [Top](#top) ![pic.png|300]${pic} ![]${pic} [v1.2](/p/{/Work/v1.2}) [[None]]\n\n|a|\n|-|\n|[p](/p/{/Work/Plan})|`,
  );
});

test("a Notion export, in a zip inside the zip", async () => {
  const [a, b, c] = ["a", "b", "c"].map((digit) => digit.repeat(32));
  const top = "Export-11111111-2222-3333-4444-555555555555";
  const { texts, warnings } = await imported({
    [`${top}-Part-1.zip`]: await zipOf({
      [`${top}/Q1 plans ${a}.md`]: `# Q1: plans?\n\n[Tasks](Q1%20plans%20${a}/Tasks%20${b}.csv)`,
      [`${top}/Q1 plans ${a}/Tasks ${b}.csv`]: "Name\nShip",
      [`${top}/Q1 plans ${a}/Tasks ${b}_all.csv`]: '\uFEFFName,Note\r\nShip,"a|b\r\n*c*"\r\n',
      [`${top}/Q1 plans ${a}/Tasks/Ship ${c}.md`]: `# Ship\n\n[Up](https://www.notion.so/Q1-plans-${a}?pvs=21)`,
    }),
  });
  expect(warnings).toEqual([]);
  expect(texts).toEqual({
    "/Q1: plans?": "[Tasks](/p/{/Q1: plans?/Tasks})",
    "/Q1: plans?/Tasks":
      "| Name | Note |\n| --- | --- |\n| [Ship](/p/{/Q1: plans?/Tasks/Ship}) | a\\|b<br>\\*c\\* |\n",
    "/Q1: plans?/Tasks/Ship": "[Up](/p/{/Q1: plans?})",
  });
});

test("pages go after those already there, and take their parent's access", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const { pageId } = await newDocument(owner, driveId);
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants: [] });
  const zip = await zipOf({ "a.md": "", "b/c.md": "" });
  await newDocument(owner, driveId, "", { parentId: pageId, title: "z" });
  const { pages } = await importZip(owner, driveId, zip, pageId);
  await newDocument(owner, driveId, "", { parentId: pageId, title: "last" });
  const paths = (await readDrive(owner, driveId)).map(({ path }) => path.replace("/Notes", ""));
  expect(paths).toEqual(["", "/z", "/a", "/b", "/b/c", "/last"]);
  await expect(viewer.api("GET /api/pages/{pageId}", { pageId: pages[0]?.id ?? "" })).rejects.toMatchObject({
    status: 404,
  });
  await expect(importZip(viewer, driveId, zip)).rejects.toMatchObject({ status: 403 });
});

const many = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.${i % 20 ? "md" : "png"}`, "x"]));

test("a refused import leaves nothing", async () => {
  const driveId = await newDrive(owner);
  const before = await stored();
  const damaged = await zipOf({ ...many(200), "z.md": "intact" });
  damaged.write("broken", damaged.indexOf("intact"));
  const swollen = await zipOf({ a: "x", b: "x", c: "x" });
  for (let at = swollen.indexOf("PK\x01\x02"); at >= 0; at = swollen.indexOf("PK\x01\x02", at + 1)) {
    // Deflated, from almost 4 GiB.
    swollen.writeUInt16LE(8, at + 10);
    swollen.writeUInt32LE(0xfffffff0, at + 24);
  }
  for (const [zip, message] of [
    [damaged, "z.md cannot be unpacked"],
    [swollen, "at most 10 GiB"],
    [Buffer.from("text"), "not a zip"],
    [await zipOf({ "a.md": "", "a\\..\\..\\b.md": "" }), "outside the zip"],
    [await zipOf({ [`${"d/".repeat(LIMITS.treeDepth)}a.md`]: "" }), "nest at most 64"],
    [await zipOf({ "a.md": "", ".coterie.json": "{" }), ".coterie.json cannot be read"],
  ] as const)
    await expect(importZip(owner, driveId, zip)).rejects.toThrow(message);
  await expect.poll(stored).toEqual(before);
});

test("an import is unseen while it runs, and is taken back if its caller leaves", async () => {
  const driveId = await newDrive(owner);
  const before = await stored();
  const leave = new AbortController();
  const init = { body: await zipOf(many(4000)), signal: leave.signal };
  const running = owner.api("POST /api/drives/{driveId}/import", { driveId }, init);
  await expect.poll(async () => (await owner.api("GET /api/imports")).items[0]?.done).toBeGreaterThan(0);
  expect(await readDrive(owner, driveId)).toEqual([]);
  leave.abort();
  await expect(running).rejects.toThrow("aborted");
  await expect.poll(stored).toEqual(before);
});
