import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import pg from "pg";
import { inBatches } from "../src/server/platform/database.ts";
import { cached, PROSE_INPUTS, type Text } from "./corpus.ts";
import { type Measured, startScript } from "./servers.ts";

/** Gives the titles of the pages that were found. */
export type Search = (q: string) => Promise<string[]>;

const agent = new Agent({ keepAlive: true });

/** One light client for both servers. */
export const overHttp =
  (url: string, fields: Record<string, string>, headers: Record<string, string> = {}): Search =>
  (q) =>
    new Promise((resolve, reject) => {
      get(`${url}/api/search?${new URLSearchParams({ ...fields, q })}`, { agent, headers }, (response) =>
        json(response)
          .then((body) => (body as { items: Text[] }).items.map(({ title }) => title))
          .then(resolve, reject),
      ).on("error", reject);
    });

/** The same pages, as files in 100 folders. */
export function filesOf(pages: Text[]): Promise<string> {
  return cached(`${pages.length}-texts`, PROSE_INPUTS, async (folder) => {
    for (const [index, { title, content }] of pages.entries()) {
      const parent = join(folder, `${index % 100}`);
      if (index < 100) mkdirSync(parent);
      writeFileSync(join(parent, title), content);
    }
  });
}

export const ripgrep =
  (folder: string): Search =>
  (pattern) =>
    new Promise((resolve, reject) =>
      execFile("rg", ["--files-with-matches", "--no-ignore", "--regexp", pattern, folder], (error, found) =>
        // 1 says that nothing matched.
        error && error.code !== 1
          ? reject(error)
          : resolve(
              found
                .split("\n")
                .filter(Boolean)
                .map((path) => basename(path)),
            ),
      ),
    );

async function connected<T>(url: string, work: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client(url);
  await client.connect();
  return work(client).finally(() => client.end());
}

/** The same pages in a database named after `files`, which stays for the next run, with a stored tsvector and GIN. */
export async function startPostgres(serverUrl: string, files: string, pages: Text[]): Promise<Measured> {
  const name = basename(files).replaceAll("-", "_");
  const url = new URL(`/${name}`, serverUrl).href;
  await connected(serverUrl, async (client) => {
    const { rowCount } = await client.query("select from pg_database where datname = $1", [name]);
    if (!rowCount) await client.query(`create database ${name}`);
  });
  await connected(url, async (client) => {
    if ((await client.query("select from pg_tables where tablename = 'pages'")).rowCount) return;
    console.error(`Seeding the database ${name}, once...`);
    await client.query(`begin; create table pages (id serial primary key, title text, content text,
      words tsvector generated always as (to_tsvector('english', title || ' ' || content)) stored)`);
    for (const batch of inBatches(pages, 2000))
      await client.query("insert into pages (title, content) select * from unnest($1::text[], $2::text[])", [
        batch.map(({ title }) => title),
        batch.map(({ content }) => content),
      ]);
    await client.query("create index on pages using gin (words); commit");
    await client.query("vacuum analyze pages");
  });
  return startScript("peers/postgres-search.js", [], { DATABASE_URL: url });
}
