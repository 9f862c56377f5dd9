import { expect, test } from "vitest";
import { audited } from "../../../../test/support/audit.ts";
import { invite, newDrive, textOf } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { exportZip, importZip, unzip } from "../../../../test/support/transfer.ts";
import { findStudy, studyKeys } from "./configs.ts";

const server = await testServer();
const { owner } = server;
const { api } = owner;

const saying = (text: string) => `pages:\n  - id: only\n    end: true\n    text: ${text}\n`;
const EMBED =
  "pages: [{ id: only, end: true, components: [{ type: html, props: { src: ./tasks/a.html } }] }]";
const details = (studyId: string) => api("GET /api/studies/{studyId}", { studyId });
const publish = (studyId: string) => api("POST /api/studies/{studyId}/publish", { studyId });

async function published(studyId: string) {
  const { id, published } = await details(studyId);
  const { compiled } = await server.services.db
    .selectFrom("studyVersions")
    .select("compiled")
    .where("studyId", "=", id)
    .where("number", "=", published)
    .executeTakeFirstOrThrow();
  return JSON.parse(compiled).pages.only.components[0].props;
}

test("an upload makes an open study in Your Pages, and its id updates it, keeping its keys", async () => {
  const first = await api("POST /api/studies", {
    source: `\uFEFF${saying("One").replaceAll("\n", "\r\n")}`,
    configId: "wave",
    metadata: { wave: 1 },
    keys: { openai: "own-key" },
  });
  const home = (await api("GET /api/drives")).items.find(({ personal }) => personal);
  expect(first).toMatchObject({
    driveId: home?.id,
    status: "open",
    published: 1,
    url: `${server.url}/s/wave`,
  });
  expect(await textOf(owner, first.id)).toBe(saying("One"));

  const second = await api("POST /api/studies", { source: saying("Two"), configId: "wave" });
  expect(second).toMatchObject({ id: first.id, published: 2, keys: ["openai"], metadata: { wave: 1 } });
  expect(await textOf(owner, first.id)).toBe(saying("Two"));
  expect((await api("POST /api/studies", { source: saying("One"), configId: "wave" })).published).toBe(1);

  const row = await findStudy(server.services.db, "wave");
  expect(studyKeys(server.services.vault, row)).toEqual({ openai: "own-key" });
  expect(JSON.stringify([row, await details("wave")])).not.toContain("own-key");
  expect(
    (await api("PATCH /api/studies/{studyId}", { studyId: "wave", keys: { openai: null } })).keys,
  ).toEqual([]);
  expect(await audited(owner, { pageId: first.id })).toEqual([
    "Owner published version 1 of the study “wave”.",
    "Owner let participants into the study “wave”.",
    "Owner changed the provider keys of the study “wave”.",
    "Owner published version 2 of the study “wave”.",
    "Owner published version 1 of the study “wave”.",
    "Owner changed the provider keys of the study “wave”.",
  ]);
});

test("an upload with an error changes nothing, and says where it is", async () => {
  await api("POST /api/studies", { source: saying("Good"), configId: "kept" });
  await expect(api("POST /api/studies", { source: "pages:\n\t- id: a", configId: "kept" })).rejects.toThrow(
    "2:1: error",
  );
  expect(await published("kept")).toEqual({ text: "Good" });
});

test("another's id is refused, but the same file uploaded by two people gives two studies", async () => {
  const member = await invite(owner, "Member");
  const source = saying("Example");
  const [mine, again] = await Promise.all([1, 2].map(() => api("POST /api/studies", { source })));
  const theirs = await member.api("POST /api/studies", { source });
  expect(again.id).toBe(mine.id);
  expect(mine.configId).toMatch(/^\w[\w-]{15}$/);
  expect((await member.api("GET /api/studies")).items.map(({ id }) => id)).toEqual([theirs.id]);
  for (const configId of [mine.configId, mine.id]) {
    await expect(member.api("POST /api/studies", { source, configId })).rejects.toMatchObject({
      status: 409,
    });
    await expect(
      member.api("PATCH /api/studies/{studyId}", { studyId: theirs.id, configId }),
    ).rejects.toMatchObject({ status: 409 });
  }
});

test("a deleted study is gone until it is restored or uploaded again", async () => {
  const { id } = await api("POST /api/studies", { source: saying("Gone"), configId: "gone" });
  await api("DELETE /api/studies/{studyId}", { studyId: "gone" });
  await expect(details("gone")).rejects.toMatchObject({ status: 404 });
  expect((await api("GET /api/studies")).items.map((study) => study.id)).not.toContain(id);
  expect((await api("POST /api/studies", { source: saying("Back"), configId: "gone" })).id).toBe(id);
});

test("the list comes in pages", async () => {
  for (const text of ["A", "B"]) await api("POST /api/studies", { source: saying(text) });
  const first = await api("GET /api/studies", { limit: 1 });
  const rest = await api("GET /api/studies", { cursor: first.nextCursor });
  expect([...first.items, ...rest.items]).toEqual((await api("GET /api/studies")).items);
});

test("the tools that write a study say what lint finds, and only a sound text is published", async () => {
  const driveId = await newDrive(owner);
  const page = await api("POST /api/pages", {
    driveId,
    type: "STUDY",
    title: "Draft",
    content: "pages: []\n",
  });
  const { id: pageId } = page;
  expect(page.problems).toEqual(["1:1: error: A study needs at least one page."]);
  expect((await api("GET /api/pages/{pageId}/lines", { pageId })).problems).toEqual(page.problems);
  await expect(publish(pageId)).rejects.toThrow("at least one page");
  await expect(api("PATCH /api/studies/{studyId}", { studyId: pageId, open: true })).rejects.toThrow(
    "Publish",
  );

  const write = { pageId, startLine: 1, content: saying("Marmalade"), baseVersion: page.version };
  expect((await api("PATCH /api/pages/{pageId}/lines", write)).problems).toEqual([]);
  expect((await publish(pageId)).status).toBe("open");
  await api("PATCH /api/studies/{studyId}", { studyId: pageId, open: false });
  expect((await publish(pageId)).status).toBe("closed");
  expect((await api("GET /api/pages/{pageId}/versions", { pageId })).items).toHaveLength(2);
  expect(JSON.stringify(await api("GET /api/search", { q: "marmalade" }))).toContain(pageId);
});

test("HTML files stay under the page, so that it publishes again, also after an export and an import", async () => {
  const driveId = await newDrive(owner);
  await expect(api("POST /api/studies", { source: EMBED })).rejects.toThrow("no file called “tasks/a.html”");
  const files = { "tasks/a.html": "<p>Één</p>" };
  const { id } = await api("POST /api/studies", { source: EMBED, files, driveId, title: "Embed" });
  expect(await details(id)).toMatchObject({ files: ["tasks/a.html"], filesChanged: false });
  expect((await publish(id)).published).toBe(1);

  const body = Buffer.from("\uFEFF<p>Twee</p>", "utf16le");
  await api("PUT /api/drives/{driveId}/files/{path}", { driveId, path: "Embed/tasks/a.html" }, { body });
  expect((await details(id)).filesChanged).toBe(true);
  await publish(id);
  expect((await published(id)).html).toBe("<p>Twee</p>");

  const zip = await exportZip(owner, driveId);
  expect((await unzip(zip))["Embed.yaml"].toString()).toBe(EMBED);
  const [copy] = (await importZip(owner, await newDrive(owner), zip)).pages;
  expect(await details(copy.id)).toMatchObject({ title: "Embed", status: "draft" });
  await publish(copy.id);
  expect((await published(copy.id)).html).toBe("<p>Twee</p>");
});

test("anyone can fetch the JSON Schema", async () => {
  const schema = await (await fetch(`${server.url}/api/study-schema.json`)).json();
  expect(schema).toMatchObject({ required: ["pages"], properties: { requireAuth: { default: true } } });
});
