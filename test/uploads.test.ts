import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join as joinPath } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { suiteNeeding } from "./needs.ts";
import { join, keyOf, newDrive, type Person } from "./support/people.ts";
import { runCli, serverProcess } from "./support/process.ts";
import { downloadedHash, uploadInTwoGoes, writeNoise } from "./support/resumed-upload.ts";
import { NO_WEED, startS3, WEED } from "./support/s3.ts";
import { attached } from "./support/sources.ts";
import { at, creation, temporaryFolders, writeFiles } from "./support/uploads.ts";

const newFolder = temporaryFolders();
type Server = Awaited<ReturnType<typeof serverProcess>>;

async function expectToSurviveAKill(server: Server, owner: Person) {
  const file = { from: joinPath(newFolder(), "large.bin"), mebibytes: 80 };
  const sha256 = await writeNoise(file.from, file.mebibytes);
  const { pageId, resumedAt } = await uploadInTwoGoes(owner, await newDrive(owner), file, () =>
    server.stop("SIGKILL").then(server.start),
  );
  expect(resumedAt).toBeGreaterThanOrEqual(32 * 1024 ** 2);
  expect(await downloadedHash(owner, pageId)).toBe(sha256);
  expect((await owner.api("GET /api/pages/{pageId}/file-versions", { pageId })).items).toMatchObject([
    { sha256 },
  ]);
  return pageId;
}

async function started() {
  const server = await serverProcess();
  onTestFinished(server.remove);
  return { server, owner: await join(server.setupUrl, "Owner") };
}

test("an upload to disk is resumed after the server is killed, and arrives intact", {
  timeout: 120_000,
}, async () => {
  const { server, owner } = await started();
  await expectToSurviveAKill(server, owner);
});

test("coterie upload sends folders, resumes, skips what is unchanged and reports what failed", {
  timeout: 120_000,
}, async () => {
  const { owner } = await started();
  const driveId = await newDrive(owner);
  const env = { COTERIE_URL: owner.url, COTERIE_KEY: (await keyOf(owner, ["read", "write"])).key };
  const folder = newFolder({
    "a.txt": "one",
    "Cafe\u0301 #1/100%?.md": "two",
    empty: "",
    ".env": "x",
    ".DS_Store": "x",
    "~$Plan.docx": "x",
  });
  symlinkSync("a.txt", joinPath(folder, "link"));
  mkdirSync(joinPath(folder, "Later", "100% #1"), { recursive: true });
  const large = joinPath(folder, "large.bin");
  const sha256 = await writeNoise(large, 9);
  const modified = String(Math.floor(statSync(large).mtimeMs));
  const headers = {
    ...creation(9 * 1024 ** 2, { driveId, filename: "In/2025/Shared/large.bin", modified }),
    ...at(0),
  };
  const begun = await owner.api(
    "POST /api/uploads",
    {},
    { headers, body: readFileSync(large).subarray(0, 1000) },
  );

  const upload = (...args: string[]) =>
    runCli(["upload", ...args, "--drive", driveId, "--to", "/In/2025/"], { env });
  expect(await upload(folder)).toMatchObject({
    code: 0,
    stdout: "Uploaded 4 files (9.4 MB).\n",
    stderr: expect.stringMatching(/^Left out as hidden or links: \S+\.env, \S+link\n$/),
  });
  const { pageId } = await owner.api("GET /api/uploads/{uploadId}", { uploadId: begun.id });
  expect(await downloadedHash(owner, pageId ?? "")).toBe(sha256);

  writeFiles(folder, { "a.txt": "uno", " ": "unnamed" });
  const again = await upload(folder, "--json");
  expect([again.code, JSON.parse(again.stdout)]).toMatchObject([
    1,
    { uploaded: 1, unchanged: 3, failed: [{ path: joinPath(folder, " ") }] },
  ]);
  const { items } = await owner.api("GET /api/search", { q: "**/Later/*", mode: "glob" });
  expect(items).toMatchObject([{ type: "FOLDER", path: "/In/2025/Shared/Later/100% #1" }]);
  expect((await upload(joinPath(folder, "none"))).stderr).toContain("There is no file or folder at");
  expect((await upload(folder, newFolder({ "a.txt": "other" }))).stderr).toContain(
    "would become In/2025/Shared/a.txt",
  );
});

suiteNeeding(WEED, NO_WEED, "on S3", () => {
  let s3: Awaited<ReturnType<typeof startS3>>;
  let server: Server;
  let owner: Person;
  beforeAll(async () => {
    s3 = await startS3();
    server = await serverProcess({ ...s3.env, NODE_NO_WARNINGS: "1" });
    owner = await join(server.setupUrl, "Owner");
  }, 180_000);
  afterAll(async () => {
    await server?.remove();
    await s3?.stop();
  });
  const keysIn = async (Prefix: string) =>
    (await s3.client.listObjectsV2({ Bucket: s3.bucket, Prefix })).Contents?.map(({ Key }) => Key) ?? [];
  const store = (Key: string, Body: string) => s3.client.putObject({ Bucket: s3.bucket, Key, Body });

  test("an upload is resumed after the server is killed, and arrives intact", {
    timeout: 120_000,
  }, async () => {
    await expectToSurviveAKill(server, owner);
    expect(existsSync(joinPath(server.dataDir, "files"))).toBe(false);
  });

  test.each([0, 10, 8 * 1024 ** 2, 8 * 1024 ** 2 + 1])(
    "%i bytes are stored, read in a range and deleted",
    async (size) => {
      const driveId = await newDrive(owner);
      const before = await keysIn("coterie/");
      const body = randomBytes(size);
      const { id: pageId } = await owner.api(
        "PUT /api/drives/{driveId}/files/{path}",
        { driveId, path: "a.bin" },
        { body },
      );
      const read = async (headers = {}) =>
        Buffer.from(
          await (
            await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId }, { headers })
          ).arrayBuffer(),
        );
      expect((await read()).equals(body)).toBe(true);
      if (size > 0) expect(await read({ range: "bytes=-3" })).toEqual(body.subarray(-3));
      expect(await keysIn("coterie/")).toHaveLength(before.length + 1);
      await owner.api("DELETE /api/drives/{driveId}", { driveId });
      await expect.poll(() => keysIn("coterie/")).toEqual(before);
    },
  );

  test("files stored before there was a bucket stay readable", { timeout: 120_000 }, async () => {
    const { server, owner } = await started();
    const input = { driveId: await newDrive(owner), path: "a.txt" };
    const { id: pageId } = await owner.api("PUT /api/drives/{driveId}/files/{path}", input, {
      body: "on disk",
    });
    await server.stop();
    Object.assign(server.env, s3.env, { NODE_NO_WARNINGS: "1" });
    await server.start();
    await owner.api("PUT /api/drives/{driveId}/files/{path}", input, { body: "in the bucket" });
    const read = async (version: number) =>
      (await owner.api.fetch("GET /api/pages/{pageId}/file", { pageId, version })).text();
    expect([await read(1), await read(2)]).toEqual(["on disk", "in the bucket"]);
  });

  test("a prefix is attached, followed and never changed, and its keys stay sealed", async () => {
    for (const key of ["team/a.txt", "team/é +%/b.txt", "team/gone.txt", "teammate/c.txt"])
      await store(key, key);
    const location = { kind: "s3", bucket: s3.bucket, prefix: "/team", endpoint: s3.endpoint } as const;
    const source = await attached(owner, location, s3.keys);
    const ids = await source.tree();
    expect(await source.read(ids["team/é +%/b.txt"], { range: "bytes=0-3" })).toBe("team");
    await store("team/a.txt", "changed");
    await s3.client.deleteObject({ Bucket: s3.bucket, Key: "team/gone.txt" });
    expect(JSON.stringify(await source.rescan())).not.toContain(s3.keys.secretAccessKey);
    expect(await source.paths()).toEqual(["team/", "team/a.txt", "team/é +%/", "team/é +%/b.txt"]);
    expect(await source.read(ids["team/a.txt"])).toBe("changed");
    for (const name of readdirSync(server.dataDir).filter((name) => name.startsWith("coterie.db")))
      expect(readFileSync(joinPath(server.dataDir, name)).includes(s3.keys.secretAccessKey)).toBe(false);
    await owner.api("DELETE /api/sources/{sourceId}", { sourceId: source.sourceId });
    await expect.poll(source.status).toBeUndefined();
    expect(await source.paths()).toEqual([]);
    expect(await keysIn("team/")).toHaveLength(2);
  });

  test("wrong keys, a missing bucket and Coterie's own objects are refused", async () => {
    const location = { kind: "s3", bucket: s3.bucket, endpoint: s3.endpoint } as const;
    await expect(attached(owner, location, { ...s3.keys, secretAccessKey: "wrong" })).rejects.toThrow(
      "secret key is wrong",
    );
    await expect(attached(owner, { ...location, bucket: "none" })).rejects.toThrow("bucket does not exist");
    await expect(attached(owner, { ...location, prefix: "coterie" })).rejects.toThrow("own files");
    await expect(attached(owner, { ...location, endpoint: server.url })).rejects.toThrow(
      "Give an access key",
    );
    await store("top.txt", "top");
    await store("coterie/stray", "own");
    const paths = await (await attached(owner, location)).paths();
    expect(paths).toContain("files/top.txt");
    expect(paths.join()).not.toContain("coterie");
  });
});
