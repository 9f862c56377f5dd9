import { execFileSync, spawn } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { ArchiveWriter } from "../../src/server/backup/archive.ts";
import { backUp } from "../../src/server/backup/backup.ts";
import { restore } from "../../src/server/backup/restore.ts";
import { tablesOf } from "../../src/server/backup/schema.ts";
import { blobsAreHeld } from "../../src/server/features/files/hold.ts";
import { startServer } from "../../src/server/main.ts";
import { addUser } from "../../src/server/offline.ts";
import { type Db, isPostgres, openDatabase, sqlitePath } from "../../src/server/platform/database.ts";
import {
  appliedMigrations,
  applyMigrations,
  hasMigrations,
} from "../../src/server/platform/migrations/index.ts";
import type { Settings } from "../../src/server/platform/settings.ts";
import { suiteNeeding } from "../needs.ts";
import { indexed } from "../support/indexing.ts";
import { newDrive, PASSWORD } from "../support/people.ts";
import { CLI, runCli } from "../support/process.ts";
import { NO_WEED, startS3, WEED } from "../support/s3.ts";
import { testServer } from "../support/server.ts";
import { temporaryFolders } from "../support/uploads.ts";
import { emptySettings, OTHER_DIALECT } from "./restored.ts";

const server = await testServer();
const { settings: source } = server.services;
const newFolder = temporaryFolders();
const newPath = () => join(newFolder(), "backup");

const driveId = await newDrive(server.owner);
// Around the size of a frame.
for (const size of [10, 1024 ** 2, 1024 ** 2 + 1])
  await indexed(server.owner, driveId, `${size}.bin`, randomBytes(size));
const good = newPath();
await backUp(source, good);
const bytes = readFileSync(good);

function written(content: Uint8Array | string) {
  const path = newPath();
  writeFileSync(path, content);
  return path;
}

/** The files under a folder, with their hashes. */
const contents = (folder: string) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name !== "server.lock" && statSync(join(folder, name)).isFile())
      .map((name) => [name, hash("sha256", readFileSync(join(folder, name)))]),
  );
const filesOf = ({ dataDir }: Settings) => contents(join(dataDir, "files"));

async function using<T>(settings: Settings, work: (db: Db) => Promise<T>) {
  const db = await openDatabase(settings);
  return work(db).finally(() => db.destroy());
}

const hasDatabase = async (settings: Settings) =>
  settings.databaseUrl ? using(settings, hasMigrations) : existsSync(sqlitePath(settings));

async function expectEmpty(settings: Settings) {
  expect([await hasDatabase(settings), contents(settings.dataDir)]).toEqual([false, {}]);
}

const cli = (command: string, file: string, { dataDir, env }: Settings, ...flags: string[]) =>
  runCli([command, file, "--data", dataDir, ...flags], { env });
const user = { email: "ada@example.com", name: "Ada", password: PASSWORD };

test("the commands make a private file and restore it, and neither overwrites anything", async () => {
  const [file, target] = [newPath(), await emptySettings()];
  const made = JSON.parse((await cli("backup", file, source, "--json")).stdout);
  expect(made).toMatchObject({ file, files: 3, bytes: statSync(file).size, secret: "included" });
  expect([statSync(file).mode & 0o777, readdirSync(dirname(file))]).toEqual([0o600, ["backup"]]);
  await expect(backUp(source, file)).rejects.toThrow("exists already");

  expect((await cli("restore", file, target)).stdout).toContain("and 3 stored files");
  expect(filesOf(target)).toEqual(filesOf(source));
  const before = contents(target.dataDir);
  expect(before.secret).toBe(hash("sha256", readFileSync(join(source.dataDir, "secret"))));
  expect(await cli("restore", file, target)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("holds Coterie's data already"),
  });
  expect(contents(target.dataDir)).toEqual(before);
});

test("every table is in a backup, but for the search index and what lists live processes", async () => {
  const { db } = server.services;
  const copied = (await tablesOf(await appliedMigrations(db))).map(({ name }) => name);
  const all = (await db.introspection.getTables()).map(({ name }) => name);
  expect(all.filter((name) => !copied.includes(name) && !/^(search|migrations$|nodes$)/.test(name))).toEqual(
    [],
  );
});

test("a backup that cannot be whole leaves no file and no hold", async () => {
  const [file, nowhere] = [newPath(), await emptySettings()];
  await expect(backUp(nowhere, file)).rejects.toThrow("no Coterie data");
  await expectEmpty(nowhere);
  await expect(backUp(source, join(file, "inside"))).rejects.toThrow("no folder");
  await expect(backUp(source, file, { signal: AbortSignal.abort(new Error("Stop")) })).rejects.toThrow(
    "Stop",
  );

  const lost = join(source.dataDir, "files", Object.keys(filesOf(source))[0]);
  renameSync(lost, `${lost}.away`);
  onTestFinished(() => renameSync(`${lost}.away`, lost));
  await expect(backUp(source, file)).rejects.toThrow(/of page .* --allow-missing/);
  expect([readdirSync(dirname(file)), await blobsAreHeld(server.services.db)]).toEqual([[], false]);
  expect(await backUp(source, file, { allowMissing: true })).toMatchObject({ files: 2, missingFiles: 1 });
});

test("a file that is cut short, damaged or no backup is refused, and leaves nothing", async () => {
  const target = await emptySettings();
  const flipped = (at: number) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);
  const rows = bytes.indexOf('{"name":"users"') + 120;
  for (const [content, message] of [
    ["", "not a Coterie backup"],
    ["Some other file, of some length", "not a Coterie backup"],
    ...[20, rows, bytes.length - 13].map((length) => [bytes.subarray(0, length), "cut short"]),
    ...[16, rows, 1024 ** 2, bytes.length - 1].map((at) => [flipped(at), "damaged"]),
    [Buffer.concat([bytes, bytes]), "damaged"],
  ]) {
    await expect(restore(target, written(content))).rejects.toThrow(message);
    await expectEmpty(target);
  }
  await expect(restore(target, newPath())).rejects.toThrow("no file");
  await expect(restore(target, newFolder())).rejects.toThrow("not a Coterie backup");
  expect(await restore(target, good)).toMatchObject({ files: 3, bytes: bytes.length });
});

test("after kill -9 there is nothing to serve, and restoring again works", async () => {
  const [target, pipe] = [await emptySettings(), newPath()];
  execFileSync("mkfifo", [pipe]);
  const child = spawn(process.execPath, [CLI, "restore", pipe, "--data", target.dataDir], {
    env: target.env,
  });
  const exited = once(child, "exit");
  const feed = await open(pipe, "w");
  await feed.writeFile(bytes.subarray(0, -100));
  await expect.poll(() => existsSync(join(target.dataDir, "files"))).toBe(true);
  child.kill("SIGKILL");
  await exited;
  await feed.close();
  expect(await hasDatabase(target)).toBe(false);
  await restore(target, good);
  expect(filesOf(target)).toEqual(filesOf(source));
  expect(existsSync(join(target.dataDir, "restoring"))).toBe(false);
});

test("files that outlived their database are used, and never written over", async () => {
  const [first, target] = [await emptySettings(), await emptySettings()];
  await restore(first, good);
  renameSync(join(first.dataDir, "files"), join(target.dataDir, "files"));
  const changed = join(target.dataDir, "files", Object.keys(filesOf(target))[0]);
  renameSync(changed, join(first.dataDir, "aside"));
  writeFileSync(changed, "Other bytes");
  const before = filesOf(target);
  await expect(restore(target, good)).rejects.toThrow("holds another file");
  expect(filesOf(target)).toEqual(before);
  renameSync(changed, join(first.dataDir, "aside"));
  expect(await restore(target, good)).toMatchObject({ filesPresent: 2 });
  expect(filesOf(target)).toEqual(filesOf(source));
});

test("another secret is refused unless it is meant, and COTERIE_SECRET is never in a backup", async () => {
  const env = { COTERIE_SECRET: "a secret of at least thirty-two characters" };
  const other = await emptySettings(env);
  await expect(restore(other, good)).rejects.toThrow("COTERIE_SECRET is not the secret");
  await expectEmpty(other);
  await restore(other, good, { newSecret: true });

  const file = newPath();
  expect(await backUp(other, file)).toMatchObject({ secret: "environment" });
  expect(readFileSync(file).includes(env.COTERIE_SECRET)).toBe(false);
  const target = await emptySettings();
  await expect(restore(target, file)).rejects.toThrow("Set COTERIE_SECRET");
  await restore({ ...target, env: { ...target.env, ...env } }, file);
  expect(existsSync(join(target.dataDir, "secret"))).toBe(false);
});

test("data and backups from a newer version are refused untouched", async () => {
  const newer = await emptySettings();
  await restore(newer, good);
  // It also lacks a migration of this version, which must not be applied.
  await using(newer, (db) => sql`update migrations set name = 'future' where name = 'panel'`.execute(db));
  const state = async () => ({
    folder: contents(newer.dataDir),
    // A row's xmin changes whenever it is written, and the catalog's rows when tables are.
    versions:
      newer.databaseUrl &&
      (await using(newer, async (db) => {
        const tables = [
          "pg_class",
          "pg_attribute",
          ...(await db.introspection.getTables()).map(({ name }) => name),
        ];
        const sums = tables.map((name) => sql`(select sum(xmin::text::bigint) from ${sql.id(name)})`);
        return (await sql`select array[${sql.join(sums)}]::text as sums`.execute(db)).rows;
      })),
  });
  const before = await state();
  await expect(startServer(newer, { host: "127.0.0.1", port: 0 })).rejects.toThrow("newer Coterie");
  await expect(addUser(newer, user)).rejects.toThrow("newer Coterie");
  await expect(backUp(newer, newPath())).rejects.toThrow("newer Coterie");
  expect(await state()).toEqual(before);

  const target = await emptySettings();
  const header = {
    format: 1,
    version: "9.0.0",
    createdAt: "",
    migrations: [],
    secret: "s",
    secretCheck: null,
  };
  for (const change of [{ migrations: ["accounts", "future"] }, { format: 2, migrations: "anything" }]) {
    const file = newPath();
    await ArchiveWriter.write(file, (archive) =>
      archive.add("header", JSON.stringify({ ...header, ...change })),
    );
    await expect(restore(target, file)).rejects.toThrow("newer Coterie (9.0.0;");
    await expectEmpty(target);
  }
});

test("an older version's data is backed up as it is, and restored through the migrations", async () => {
  const [older, target, file] = [await emptySettings(), await emptySettings({}, OTHER_DIALECT), newPath()];
  const migrations = ["accounts", "pages", "files"];
  // More rows than are read or written at once, and some that only SQLite would take.
  const count = 20_000;
  await using(older, async (db) => {
    await applyMigrations(db, migrations);
    await sql`with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < ${sql.lit(count)})
      insert into workspaces select 'w' || n, 'Name ' || n, n from numbers`.execute(db);
    if (!isPostgres(db))
      await db
        .updateTable("workspaces")
        .set({ name: "a\0b", createdAt: 1.25 })
        .where("id", "=", "w1")
        .execute();
  });
  await backUp(older, file);
  expect((await using(older, appliedMigrations)).sort()).toEqual(migrations.sort());
  await restore(target, file);
  expect((await using(target, appliedMigrations)).sort()).toEqual(
    (await appliedMigrations(server.services.db)).sort(),
  );
  const rows = await using(target, (db) =>
    db.selectFrom("workspaces").selectAll().orderBy("createdAt").execute(),
  );
  expect(rows.map(({ id }) => id)).toEqual(Array.from({ length: count }, (_, index) => `w${index + 1}`));
});

suiteNeeding(WEED, NO_WEED, "with a bucket", () => {
  test("a failed restore takes back its own objects, and no others", async () => {
    const s3 = await startS3();
    onTestFinished(s3.stop);
    const objects = async () => (await s3.client.listObjectsV2({ Bucket: s3.bucket })).Contents?.length ?? 0;
    const [first, second] = [await emptySettings(s3.env), await emptySettings(s3.env)];
    const cut = written(bytes.subarray(0, -1));
    await expect(restore(first, cut)).rejects.toThrow("cut short");
    expect(await objects()).toBe(0);
    await restore(first, good);
    await expect(restore(second, cut)).rejects.toThrow("cut short");
    expect(await objects()).toBe(3);
    expect(await restore(second, good)).toMatchObject({ filesPresent: 3 });
  }, 240_000);
});
