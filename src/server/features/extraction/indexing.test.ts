import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { indexed, PATIENTLY, picture, settled, upload } from "../../../../test/support/indexing.ts";
import { invite, newDrive } from "../../../../test/support/people.ts";
import { pdf } from "../../../../test/support/samples.ts";
import { testServer } from "../../../../test/support/server.ts";
import { sweepBlobs } from "../files/store.ts";

// A process that reads files compiles its libraries first, when it is run from the sources.
vi.setConfig({ testTimeout: 120_000 });

const server = await testServer();
const { owner } = server;
const folder = join(server.services.settings.dataDir, "files");
const found = async (driveId: string, q: string, mode: "text" | "regex" = "text") =>
  (await owner.api("GET /api/search", { driveId, q, mode })).items.map(({ title }) => title);

it("makes a file's text, description, tags and author searchable, at the lines that read_page gives", async () => {
  const driveId = await newDrive(owner);
  const { id } = await indexed(owner, driveId, "a.txt", "one\r\ntwo walrus\r\n");
  await indexed(owner, driveId, "b.pdf", pdf(["Nothing"], { info: "/Author(Treasury)" }));
  await owner.api("PATCH /api/files", { fileIds: [id], description: "Arctic notes", addTags: ["mammals"] });
  for (const word of ["walrus", "arctic", "mammals"]) expect(await found(driveId, word)).toEqual(["a.txt"]);
  expect(await found(driveId, "treasury")).toEqual(["b.pdf"]);
  const { items } = await owner.api("GET /api/search", { driveId, q: "wal.us", mode: "regex" });
  expect(JSON.stringify(items)).toContain('"line":2');
  const { content } = await owner.api("GET /api/pages/{pageId}/lines", { pageId: id });
  expect(content).toBe("1\tone\n2\ttwo walrus\n3\t\n4\tArctic notes\n5\t#mammals\n");
});

it("indexes a new version, keeping what people said, and tells of it", async () => {
  const driveId = await newDrive(owner);
  const told: string[] = [];
  const { id } = await indexed(owner, driveId, "a.md", "heron");
  await owner.api("PATCH /api/files", { fileIds: [id], description: "Birds", addTags: ["kept"] });
  server.services.bus.subscribe("files", ({ pageIds }) => void told.push(...pageIds));
  const { file } = await indexed(owner, driveId, "a.md", "egret");
  expect(file).toMatchObject({ version: 2, description: "Birds", tags: ["kept"] });
  expect([await found(driveId, "heron"), await found(driveId, "egret")]).toEqual([[], ["a.md"]]);
  await expect.poll(() => told, PATIENTLY).toContain(id);
});

it("does not date a file anew by indexing it again", async () => {
  const bucketId = await newDrive(owner);
  const { id } = await indexed(owner, bucketId, "a.md", "text");
  await server.services.search.catchUp();
  const before = Date.parse((await settled(owner, id)).updatedAt);
  await owner.api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId, fileIds: [id] });
  await settled(owner, id);
  await server.services.search.catchUp();
  expect(Date.parse((await settled(owner, id)).updatedAt) - before).toBeLessThanOrEqual(1);
});

it("frees thumbnails with their version and with their page", async () => {
  const driveId = await newDrive(owner);
  const stored = async () => {
    await sweepBlobs(server.services);
    return readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
      .length;
  };
  await indexed(owner, driveId, "first.txt", "text");
  const before = await stored();
  await indexed(owner, driveId, "a.jpg", await picture(1, 800, 600).jpeg().toBuffer());
  expect(await stored()).toBe(before + 3);
  const { id: pageId } = await indexed(owner, driveId, "a.jpg", await picture(2).jpeg().toBuffer());
  expect(await stored()).toBe(before + 3);
  await owner.api("DELETE /api/pages/{pageId}", { pageId });
  await owner.api("DELETE /api/trash/{pageId}", { pageId });
  expect(await stored()).toBe(before);
});

it("counts progress and lists failures, of the files that the caller can open", async () => {
  const bucketId = await newDrive(owner);
  const viewer = await invite(owner, "Viewer", { driveId: bucketId, role: "viewer" });
  await indexed(owner, bucketId, "good.txt", "text");
  await indexed(owner, bucketId, "bad.png", "text");
  const { id: pageId } = await indexed(owner, bucketId, "closed.png", "text");
  await owner.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true, grants: [] });
  const progress = await viewer.api("GET /api/buckets/{bucketId}/indexing", { bucketId });
  expect(progress).toMatchObject({
    total: 2,
    waiting: 0,
    done: 1,
    failed: 1,
    failures: [{ title: "bad.png" }],
  });
  expect(await owner.api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId })).toEqual({ queued: 2 });
});

it("tries again when storage was away, while other files go on", async () => {
  const bucketId = await newDrive(owner);
  const { id } = await indexed(owner, bucketId, "a.txt", "text");
  const { db } = server.services;
  const { blobKey } = await db
    .selectFrom("fileVersions")
    .selectAll()
    .where("pageId", "=", id)
    .executeTakeFirstOrThrow();
  const path = join(folder, blobKey.slice(0, 2), blobKey);
  renameSync(path, `${path}.away`);
  await owner.api("POST /api/buckets/{bucketId}/indexing/retry", { bucketId, fileIds: [id] });
  expect((await indexed(owner, bucketId, "b.txt", "other")).text).toBe("other");
  renameSync(`${path}.away`, path);
  expect(await settled(owner, id)).toMatchObject({ text: "text", file: { state: "done" } });
});

it("gives near-duplicates near hashes, and others far ones", async () => {
  const driveId = await newDrive(owner);
  const prose = (step: number) =>
    Array.from({ length: 400 }, (_, index) => `w${(index * index * step) % 997}`).join(" ");
  const bodies = {
    "a.png": await picture(1).png().toBuffer(),
    "a.jpg": await picture(1, 1000, 750).jpeg({ quality: 40 }).toBuffer(),
    "b.png": await picture(2).png().toBuffer(),
    "a.txt": prose(3),
    "a.md": `# Draft\n${prose(3).toUpperCase()}`,
    "b.txt": prose(5),
    "short.txt": "Too short to tell",
  };
  const hashes = await Promise.all(
    Object.entries(bodies).map(async ([name, body]) => {
      const { id } = await settled(owner, await upload(owner, driveId, name, body));
      return (
        await server.services.db
          .selectFrom("fileInfo")
          .selectAll()
          .where("pageId", "=", id)
          .executeTakeFirstOrThrow()
      ).likeness;
    }),
  );
  const apart = (a: number, b: number) =>
    (BigInt(`0x${hashes[a]}`) ^ BigInt(`0x${hashes[b]}`)).toString(2).replaceAll("0", "").length;
  expect(Math.max(apart(0, 1), apart(3, 4))).toBeLessThanOrEqual(4);
  expect(Math.min(apart(0, 2), apart(3, 5))).toBeGreaterThan(16);
  expect(hashes[6]).toBeNull();
});
