import fc from "fast-check";
import { expect, test } from "vitest";
import { newAgent } from "../../../../test/support/chat.ts";
import { upload } from "../../../../test/support/indexing.ts";
import { invite, newDocument, newDrive } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { exportZip, importZip, readDrive, unzip, zipOf } from "../../../../test/support/transfer.ts";
import { fileUrl, pageUrl } from "../../../shared/links.ts";
import { PageType } from "../../../shared/pages.ts";

const { owner } = await testServer();

const titles = fc.oneof(
  fc.constantFrom(
    "a",
    "A",
    "a.md",
    "a (2)",
    "a.",
    "a/b",
    "a\\b",
    "..",
    ".env",
    "CON",
    "nul.txt",
    "__MACOSX",
    "x.zip",
  ),
  fc.constantFrom(
    ".coterie.json",
    "Thumbs.db",
    "50% #1?",
    "a%20b",
    "é (ß) [x]",
    "語".repeat(255),
    `N ${"f".repeat(32)}`,
  ),
  fc.string({ unit: "grapheme", minLength: 1, maxLength: 6 }).filter((title) => title.trim() !== ""),
);
/** `PAGE` and `FILE` stand for the two addresses of some page of the drive. */
const passages = fc.constantFrom(
  ...[
    "[x](PAGE)",
    "![x](FILE)",
    '[x](<PAGE#a b> "t")',
    "[x](FILE?download=true)",
    "\n\n[r]: PAGE\n\n",
    '<img src="FILE">',
  ],
  ...[
    "[x](a.md)",
    "[x](a)",
    "[x](./a.md#b)",
    "[[a]]",
    "[x](/p/gone)",
    "\uFEFF",
    "# 😀\n",
    "\n\n",
    "`[x](a.md)`",
  ],
);
const pages = fc.array(
  fc.record({
    title: titles,
    type: fc.constantFrom(...PageType.options, "DOCUMENT", "DOCUMENT"),
    parent: fc.nat(),
    text: fc.array(fc.tuple(passages, fc.nat()), { maxLength: 8 }),
  }),
  { minLength: 1, maxLength: 10, size: "max" },
);

test("any drive imports from its export unchanged, and exports to the same bytes", {
  timeout: 120_000,
}, async () => {
  const property = fc.asyncProperty(pages, async (specs) => {
    const [driveId, copy] = [await newDrive(owner), await newDrive(owner)];
    const ids: string[] = [];
    const parents: (string | undefined)[] = [undefined, undefined];
    for (const { title, type, parent } of specs) {
      const parentId = parents[parent % parents.length];
      const page =
        type !== "FILE"
          ? await owner.api("POST /api/pages", { driveId, parentId, title, type })
          : parentId
            ? await owner.api(
                "POST /api/pages/{pageId}/attachments",
                { pageId: parentId, name: title },
                { body: "[x](a)\r\n" },
              )
            : await owner.api(
                "PUT /api/drives/{driveId}/files/{path}",
                { driveId, path: `${ids.length}.png` },
                { body: "png" },
              );
      await owner.api("PATCH /api/pages/{pageId}", { pageId: page.id, title });
      ids.push(page.id);
      if (type !== "FILE") parents.push(page.id);
    }
    const files = ids.filter((_, index) => specs[index]?.type === "FILE");
    for (const [index, { type, text }] of specs.entries()) {
      if (type !== "DOCUMENT") continue;
      const pageId = ids[index] ?? "";
      const content = text
        .map(([passage, n]) =>
          passage
            .replace("PAGE", pageUrl(ids[n % ids.length] ?? ""))
            .replace("FILE", fileUrl(files[n % files.length] ?? "gone")),
        )
        .join("");
      const { version } = await owner.api("GET /api/pages/{pageId}", { pageId });
      await owner.api("PATCH /api/pages/{pageId}", { pageId, content, baseVersion: version });
    }
    const zip = await exportZip(owner, driveId);
    expect((await importZip(owner, copy, zip)).warnings).toEqual([]);
    const byIndex = (_: string, index: number) => String(index);
    expect(await readDrive(owner, copy, byIndex)).toEqual(await readDrive(owner, driveId, byIndex));
    expect(zip.equals(await exportZip(owner, copy))).toBe(true);
    const paths = Object.keys(await unzip(zip)).map((path) => path.toLowerCase().replace(/\/$/, ""));
    expect(new Set(paths).size).toBe(specs.length + 1);
    for (const name of paths.flatMap((path) => path.split("/"))) {
      expect(name).not.toMatch(/[<>:"\\|?*]|[. ]$|^(con|nul)(\.|$)/);
      expect(Buffer.byteLength(name)).toBeLessThan(256);
    }
  });
  await fc.assert(property, { seed: 2027, numRuns: 40 });
});

test("a folder edited after export still imports, even without its empty folders", async () => {
  const [driveId, copy] = [await newDrive(owner), await newDrive(owner)];
  for (const title of ["z/1", "gone", "moved"]) await newDocument(owner, driveId, "old", { title });
  await owner.api("POST /api/pages", { driveId, title: "Empty", type: "FOLDER" });
  await owner.api("POST /api/pages", { driveId, title: "Chat", type: "AI_CHAT" });
  const {
    "gone.md": _,
    "moved.md": moved = "",
    "Empty/": __,
    ...rest
  } = await unzip(await exportZip(owner, driveId));
  const edited = { ...rest, "z-1.md": "[new](b.md)", "b.md": moved, "Chat.md": "typed" };
  const wrapped = Object.fromEntries(Object.entries(edited).map(([path, bytes]) => [`out/${path}`, bytes]));
  const { warnings } = await importZip(owner, copy, await zipOf(wrapped));
  expect((await readDrive(owner, copy)).map(({ path, text }) => `${path} ${text}`)).toEqual([
    "/out ",
    "/out/z/1 [new](/p/{/out/b})",
    "/out/Empty ",
    "/out/Chat typed",
    "/out/b old",
  ]);
  expect(warnings).toEqual([{ path: "out/Chat.md", message: expect.stringContaining("became a document") }]);
});

test("an export holds only what the caller can open", async () => {
  const driveId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId, role: "viewer" });
  const secret = await newDocument(owner, driveId, "hidden", { title: "Secret" });
  const shared = await newDocument(owner, driveId, "", { title: "Shared", parentId: secret.id });
  const open = await newDocument(owner, driveId, `[s](/p/${secret.id})`, { title: "Open" });
  await owner.api("DELETE /api/pages/{pageId}", { pageId: (await newDocument(owner, driveId)).id });
  const grants = [{ userId: viewer.id, role: "viewer" as const }];
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: shared.id, restricted: true, grants });
  await owner.api("PUT /api/pages/{pageId}/access", { pageId: secret.id, restricted: true, grants: [] });
  const zip = await exportZip(viewer, driveId);
  expect(Object.keys(await unzip(zip))).toEqual(["Open.md", "Shared.md", ".coterie.json"]);
  expect(zip.toString()).not.toMatch(/Secret|hidden/);
  await expect(exportZip(viewer, driveId, secret.id)).rejects.toMatchObject({ status: 404 });
  await expect(exportZip(owner, await newDrive(owner), open.id)).rejects.toMatchObject({ status: 404 });
  const subtree = await unzip(await exportZip(owner, driveId, secret.id));
  expect(Object.keys(subtree)).toEqual(["Secret.md", "Secret/Shared.md", ".coterie.json"]);
});

test("a task list carries its tasks", async () => {
  const [driveId, copy] = [await newDrive(owner), await newDrive(owner)];
  const editor = await invite(owner, "Editor", { driveId, role: "editor" });
  const { id: pageId } = await owner.api("POST /api/pages", { driveId, title: "Work", type: "TASK_LIST" });
  const first = { title: "[[Ship]]", status: "done", dueDate: "2031-12-24" } as const;
  await owner.api("POST /api/pages/{pageId}/tasks", { pageId, ...first, assignee: owner.email });
  await owner.api("POST /api/pages/{pageId}/tasks", { pageId, title: "Rest", assignee: editor.email });
  const zip = await exportZip(owner, driveId);
  expect(String((await unzip(zip))["Work.md"])).toBe("- [x] \\[\\[Ship\\]\\]\n- [ ] Rest\n");
  const { pages, warnings } = await importZip(owner, copy, zip);
  expect(
    (await owner.api("GET /api/pages/{pageId}/tasks", { pageId: pages[0]?.id ?? "" })).items,
  ).toMatchObject([
    { ...first, assignee: { id: owner.id } },
    { title: "Rest", assignee: null },
  ]);
  expect(warnings).toEqual([{ path: "Work.md", message: expect.stringContaining(editor.email) }]);
});

test("an agent carries its settings", async () => {
  const [driveId, copy] = [await newDrive(owner), await newDrive(owner)];
  const config = {
    systemPrompt: "Cite pages.",
    enabledTools: ["read_page"],
    aiProvider: "openai",
    aiModel: "m",
    role: "PLANNER",
  } as const;
  await newAgent(owner, driveId, config);
  const { pages } = await importZip(owner, copy, await exportZip(owner, driveId));
  expect(await owner.api("GET /api/pages/{pageId}/agent-config", { pageId: pages[0]?.id ?? "" })).toEqual(
    config,
  );
});

test("a download holds the chosen pages and all under them, each once, and nothing of another drive", async () => {
  const driveId = await newDrive(owner);
  const [first, second] = [
    await upload(owner, driveId, "One/a.txt", "1"),
    await upload(owner, driveId, "Two/a.txt", "2"),
  ];
  const inner = await upload(owner, driveId, "Three/b.txt", "3");
  const { parentId } = await owner.api("GET /api/pages/{pageId}", { pageId: inner });
  const download = (...ids: unknown[]) =>
    owner.api.fetch(
      "POST /api/drives/{driveId}/download",
      { driveId },
      { body: new URLSearchParams({ pageIds: ids.join(" ") }) },
    );
  const zip = await unzip(
    Buffer.from(await (await download(first, second, first, inner, parentId)).arrayBuffer()),
  );
  const files = Object.entries(zip).filter(([name]) => !name.endsWith("/"));
  expect(files.map(([name, bytes]) => `${name} ${bytes}`)).toEqual([
    "a.txt 1",
    "a (2).txt 2",
    "Three/b.txt 3",
  ]);
  const elsewhere = await upload(owner, await newDrive(owner), "c.txt", "4");
  await expect(download(first, elsewhere)).rejects.toMatchObject({ status: 404 });
  await expect(download()).rejects.toMatchObject({ status: 400 });
});
