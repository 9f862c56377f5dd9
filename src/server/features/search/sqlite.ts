import { join } from "node:path";
import { Kysely, sql } from "kysely";
import { type Db, sqlitePath } from "../../platform/database.ts";
import type { Settings } from "../../platform/settings.ts";
import { openSqlite, sqliteDialect } from "../../platform/sqlite.ts";
import { emphasized, STEPS } from "./emphasis.ts";
import { shapesIn } from "./shapes.ts";
import type { Needle, Store } from "./store.ts";
import { spellings, type Term } from "./words.ts";

const CONTENTLESS = "content='', contentless_delete=1";
const SCHEMA = `
  create table if not exists searchPages (
    num integer primary key autoincrement,
    id text not null unique, stamp integer not null, key text not null, chars integer not null
  );
  create table if not exists searchTexts (num integer primary key, text text not null);
  create virtual table if not exists searchTitles using fts5(value, ${CONTENTLESS}, tokenize=ascii);
  create virtual table if not exists searchWords using fts5(value, ${CONTENTLESS}, tokenize=ascii);
  create virtual table if not exists searchTitleGrams using fts5(value, ${CONTENTLESS}, tokenize=trigram, detail=none);
  create virtual table if not exists searchTextGrams using fts5(value, ${CONTENTLESS}, tokenize=trigram, detail=none);
  create virtual table if not exists searchShapes using fts5(value, ${CONTENTLESS}, tokenize=ascii, detail=none);
  create virtual table if not exists searchEmphasis using fts5(value, ${CONTENTLESS}, tokenize=ascii, detail=none);
`;
const FTS_TABLES = [
  "searchTitles",
  "searchWords",
  "searchTitleGrams",
  "searchTextGrams",
  "searchShapes",
  "searchEmphasis",
] as const;

/** So few pages are quicker scored than looked up step by step. A short word may be the start of many others. */
const FEW_PAGES = 200;
const UNFINISHED_CHARS = 4;
const MAPPED_BYTES = 2 ** 31 - 2 ** 16;

const quote = (text: string): string => `"${text.replaceAll('"', '""')}"`;

const wordQuery = (terms: Term[]): string =>
  terms
    .map(
      (term) =>
        `(${spellings(term)
          .map(({ word, prefix }) => quote(word) + (prefix ? "*" : ""))
          .join(" OR ")})`,
    )
    .join(" AND ");

function needleQuery(needle: Needle, leaf: (text: string) => string): string {
  if (typeof needle === "string") return leaf(needle);
  const [parts, operator] = "all" in needle ? [needle.all, " AND "] : [needle.any, " OR "];
  return `(${parts.map((part) => needleQuery(part, leaf)).join(operator)})`;
}

function trigrams(text: string): string {
  const chars = [...text];
  const all = chars.slice(2).map((_, index) => quote(chars.slice(index, index + 3).join("")));
  return `(${all.join(" AND ")})`;
}

/**
 * The index is a file of its own, because SQLite has one writer for each file: in the workspace's, indexing
 * would hold up everyone's typing. It can be deleted while the server is stopped, and is then built again.
 */
export function openSqliteStore(settings: Settings): Store {
  const path = join(settings.dataDir, "search.db");
  const index = openSqlite(path);
  // Commits lost to a power cut are noticed by their stamps, and made again.
  index.pragma("synchronous = normal");
  index.exec(SCHEMA);
  const both = openSqlite(sqlitePath(settings), { readonly: true });
  both.prepare("attach ? as search").run(path);
  // Scans and totals read much of both files, which are then not copied out page by page.
  for (const file of ["main", "search"]) both.pragma(`${file}.mmap_size = ${MAPPED_BYTES}`);
  const db: Db = new Kysely({ dialect: sqliteDialect(both) });
  const writer: Db = new Kysely({ dialect: sqliteDialect(index) });
  const countHolding = both
    .prepare(`select count(*) from (select 1 from searchWords(?) limit ${FEW_PAGES})`)
    .pluck();
  let vectors: Promise<void> | undefined;
  return {
    db,
    writer,
    async add(trx, pages) {
      for (const { num, key, text, titleWords, words } of pages) {
        const values = [
          titleWords.join(" "),
          words.join(" "),
          key,
          text,
          shapesIn(text).join(" "),
          emphasized(words).join(" "),
        ];
        for (const [at, table] of FTS_TABLES.entries())
          await sql`insert into ${sql.table(table)} (rowid, value) values (${num}, ${values[at]})`.execute(
            trx,
          );
      }
    },
    async remove(trx, nums) {
      for (const table of FTS_TABLES)
        await sql`delete from ${sql.table(table)} where rowid in (${sql.join(nums)})`.execute(trx);
    },
    matching: (where, terms) => sql`select rowid as num from ${sql.table(where)}(${wordQuery(terms)})`,
    // The offset keeps SQLite from merging this into the query around it, and so from sorting last.
    ranking: (
      terms,
    ) => sql`select rowid as num, bm25(searchWords) as rank from searchWords(${wordQuery(terms)})
      order by 2, 1 desc limit -1 offset 0`,
    dwellingOn(term) {
      const held = term.word.length > UNFINISHED_CHARS ? Number(countHolding.get(quote(term.word))) : 0;
      if (held > 0 && held < FEW_PAGES) return undefined;
      const steps = STEPS.map((step) => {
        const marked = {
          word: step + term.word,
          prefix: term.prefix,
          forms: term.forms?.map((form) => step + form),
        };
        // With a limit, a subquery keeps its order.
        return sql`select * from (select rowid as num from searchEmphasis(${wordQuery([marked])}) order by rowid desc limit -1)`;
      });
      return sql`${sql.join(steps, sql` union all `)}`;
    },
    async distance(vector) {
      vectors ??= import("sqlite-vec").then(({ load }) => load(both));
      await vectors;
      return sql`coalesce(vec_distance_cosine(embeddings.vector, ${Buffer.from(Float32Array.from(vector).buffer)}), 1)`;
    },
    mayHold(where, needle) {
      const table = sql.table(where === "key" ? "searchTitleGrams" : "searchTextGrams");
      return sql`select rowid as num from ${table}(${needleQuery(needle, trigrams)})`;
    },
    mayHaveShapes: (needle) => sql`select rowid as num from searchShapes(${needleQuery(needle, quote)})`,
    async tidy() {
      for (const table of FTS_TABLES)
        index.exec(`insert into ${table} (${table}, rank) values ('merge', 500)`);
      index.pragma("wal_checkpoint(passive)");
    },
    async close() {
      both.close();
      index.close();
    },
  };
}
