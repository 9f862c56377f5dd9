import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateNKeysBetween } from "fractional-indexing";
import { memberActor, startSession } from "../src/server/access/credentials.ts";
import { addMember, firstWorkspace } from "../src/server/features/accounts/members.ts";
import { addDrive, setGrant } from "../src/server/features/drives/queries.ts";
import { kindOf } from "../src/server/features/library/kinds.ts";
import type { Context } from "../src/server/features/operation.ts";
import { addPages, changeTree, type Destination, updatePages } from "../src/server/features/pages/tree.ts";
import { closeServices, openServices } from "../src/server/features/services.ts";
import { type Db, inBatches } from "../src/server/platform/database.ts";
import { newId } from "../src/server/platform/ids.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import { type Caller, caller } from "../test/support/people.ts";
import { type Measured, startScript } from "./servers.ts";

export const CORPUS_SIZE = Math.round(100_000 * Number(process.env.BENCH_SCALE ?? 1));
const PAGE_CHARS = 2000;
const FOLDERS = 100;
const MEDIA = {
  jpg: "image/jpeg",
  png: "image/png",
  pdf: "application/pdf",
  csv: "text/csv",
  mp4: "video/mp4",
  txt: "text/plain",
};
const TAGS = ["logo", "draft", "approved", "contract", "launch"];

export interface Text {
  title: string;
  content: string;
}

/** The Markdown and the documentation comments of the installed packages. */
function prose(): string {
  const texts = new Set<string>();
  for (const path of readdirSync("node_modules", { recursive: true, encoding: "utf8" }).sort()) {
    if (!/\.(md|d\.ts)$/.test(path)) continue;
    const text = readFileSync(join("node_modules", path), "utf8").replaceAll("\r", "");
    if (path.endsWith(".md")) texts.add(text);
    else
      for (const [, comment = ""] of text.matchAll(/\/\*\*(.*?)\*\//gs))
        texts.add(comment.replace(/^\s*\* ?/gm, "").trim());
  }
  return [...texts]
    .filter((text) => text.length > 80)
    .join("\n\n")
    .replaceAll("\0", "");
}

/**
 * Pages of about 2,000 characters of real text. There is less text than 100,000 pages need, so they start at
 * even steps through it, and overlap. Titles are numbers, so that no search is answered from titles alone.
 */
export function prosePages(count: number): Text[] {
  const all = Buffer.from(prose());
  const lineAt = (at: number): number => {
    const end = all.indexOf("\n", at);
    return end >= 0 && end - at < PAGE_CHARS / 4 ? end + 1 : at;
  };
  return Array.from({ length: count }, (_, index) => {
    // A large prime step scatters the pages that overlap.
    const from = Math.floor((((index * 1_000_003) % count) / count) * (all.length - PAGE_CHARS));
    return {
      title: `No. ${index + 1}`,
      content: all.toString("utf8", lineAt(from), lineAt(from + PAGE_CHARS)),
    };
  });
}

/** Files as indexing leaves them, of all sizes and of the past four years. Their bytes are not stored. */
async function describeFiles(
  trx: Db,
  userId: string,
  files: (Text & { id: string; index: number })[],
): Promise<void> {
  const facts = files.map(({ id: pageId, index }) => {
    const mediaType = Object.values(MEDIA)[index % 6] ?? "";
    return {
      pageId,
      mediaType,
      size: Math.round(1000 * 1.0013 ** ((index * 7919) % 10_000)),
      sha256: pageId,
    };
  });
  const stored = { number: 1, createdBy: userId, createdAt: Date.now() };
  await trx
    .insertInto("fileVersions")
    .values(facts.map((file) => ({ ...file, ...stored, blobKey: file.pageId })))
    .execute();
  const indexed = { version: 1, hasThumbnail: 0, metadata: "{}", state: "done" } as const;
  await trx
    .insertInto("fileInfo")
    .values(
      facts.map((file, at) => ({
        ...file,
        ...indexed,
        kind: kindOf(file.mediaType),
        date: Date.now() - ((at * 3) % 1461) * 86_400_000,
      })),
    )
    .execute();
  await trx
    .insertInto("fileTexts")
    .values(files.map(({ id, content }) => ({ pageId: id, text: content.slice(0, 300).toWellFormed() })))
    .execute();
  await trx
    .insertInto("fileTags")
    .values(
      files
        .filter((_, at) => at % 7 === 0)
        .map(({ id, index }) => ({ pageId: id, tag: TAGS[index % 5] ?? "", source: "person" as const })),
    )
    .execute();
}

/** Pages go in 100 folders, of which every tenth is restricted. Files all go in one, named "Folder 1". */
async function fill(
  context: Context,
  driveId: string,
  what: "pages" | "files",
  texts: Text[],
): Promise<void> {
  const { userId } = context.actor;
  const top: Destination = { driveId, parentId: null, scopeId: driveId, depth: 0 };
  const positions = generateNKeysBetween(null, null, Math.max(FOLDERS, texts.length));
  const folders = positions.slice(0, what === "pages" ? FOLDERS : 1).map((position, index) => {
    const id = newId();
    return {
      id,
      title: `Folder ${index + 1}`,
      type: "FOLDER" as const,
      to: top,
      position,
      scopeId: index % 10 === 9 ? id : driveId,
    };
  });
  await changeTree(context, async (tree) => {
    await addPages(tree, folders);
    for (const { id } of folders.filter(({ scopeId }) => scopeId !== driveId)) {
      await updatePages(tree.db, [{ id }], { scopeId: id });
      await setGrant(tree.db, { scopeId: id, driveId, userId, role: "admin" });
    }
  });
  const pages = texts.map((text, index) => {
    const { id: parentId = null, scopeId = driveId } = folders[index % folders.length] ?? {};
    return {
      ...text,
      index,
      id: newId(),
      position: positions[index] ?? "",
      to: { driveId, parentId, scopeId, depth: 1 },
    };
  });
  const nameOf = ({ content, index }: (typeof pages)[number]): string =>
    `${(content.match(/[a-z]{4,12}/gi) ?? []).slice(0, 2).join("_")}-${index}.${Object.keys(MEDIA)[index % 6]}`;
  for (const batch of inBatches(pages))
    await changeTree(context, async (tree) => {
      if (what === "pages")
        return void (await addPages(
          tree,
          batch.map((page) => ({ ...page, type: "DOCUMENT" })),
        ));
      await addPages(
        tree,
        batch.map((page) => ({ ...page, title: nameOf(page), type: "FILE", content: "" })),
      );
      await describeFiles(tree.db, userId, batch);
    });
}

async function seed(folder: string, what: "pages" | "files", count: number): Promise<void> {
  const services = await openServices(readSettings(join(folder, "data"), {}));
  const { db } = services;
  const workspaceId = await firstWorkspace(db);
  const userId = await addMember(db, workspaceId, {
    email: "owner@example.com",
    name: "Owner",
    passwordHash: "",
    role: "admin",
  });
  const { id: driveId } = await addDrive(db, userId, { workspaceId, name: "Corpus" });
  const texts = prosePages(count);
  await fill({ ...services, actor: await memberActor(db, userId) }, driveId, what, texts);
  await services.search.catchUp();
  writeFileSync(
    join(folder, "corpus.json"),
    JSON.stringify({ workspaceId, driveId, session: await startSession(db, userId) }),
  );
  await closeServices(services);
}

/** A folder in the temp folder that `make` fills, unless an earlier run with the same `inputs` has. */
export async function cached(
  name: string,
  inputs: string[],
  make: (folder: string) => Promise<void>,
): Promise<string> {
  const hash = createHash("sha256");
  for (const path of inputs) hash.update(readFileSync(path));
  const folder = join(tmpdir(), `coterie-corpus-${name}-${hash.digest("hex").slice(0, 8)}`);
  if (existsSync(folder)) return folder;
  console.error(`Seeding ${folder}, once...`);
  const unfinished = mkdtempSync(`${folder}-`);
  try {
    await make(unfinished);
    if (!existsSync(folder)) renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

/** What decides the pages' text. */
export const PROSE_INPUTS = ["bench/corpus.ts", "package-lock.json"];

export type Seeded = Measured & { owner: Caller; workspaceId: string; driveId: string };

/** The built product with its defaults, on a copy of a drive of `count` pages or files, indexed already. */
export async function startSeeded(
  what: "pages" | "files",
  count = CORPUS_SIZE,
  env: Record<string, string> = {},
): Promise<Seeded> {
  const migrations = "src/server/platform/migrations";
  const inputs = [
    ...PROSE_INPUTS,
    ...readdirSync(migrations).map((name) => join(migrations, name)),
    ...["emphasis", "indexing", "shapes", "sqlite", "words"].map(
      (name) => `src/server/features/search/${name}.ts`,
    ),
  ];
  const folder = await cached(`${count}-${what}`, inputs, (into) => seed(into, what, count));
  const copy = mkdtempSync(join(tmpdir(), "coterie-bench-"));
  cpSync(join(folder, "data"), copy, { recursive: true });
  const server = await startScript("../dist/cli/main.js", ["serve", "--port", "0", "--data", copy], env);
  const { session, workspaceId, driveId } = JSON.parse(readFileSync(join(folder, "corpus.json"), "utf8"));
  return {
    ...server,
    workspaceId,
    driveId,
    owner: caller(server.url, { cookie: `coterie_session=${session}` }),
    stop: () => server.stop().finally(() => rmSync(copy, { recursive: true })),
  };
}
