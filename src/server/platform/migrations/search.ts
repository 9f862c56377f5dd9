import { sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";

/** PostgreSQL's search index. SQLite's is a file of its own, which features/search/sqlite.ts creates. */
export async function search(db: Db): Promise<void> {
  if (!isPostgres(db)) return;
  await sql`
    create extension if not exists pg_trgm;
    create table "searchPages" (
      num bigint generated always as identity primary key,
      id text not null unique, stamp bigint not null, key text not null, chars integer not null
    );
    create index "searchTitleGrams" on "searchPages" using gin (key gin_trgm_ops);
    create table "searchTexts" (num bigint primary key, text text not null);
    create index "searchTextGrams" on "searchTexts" using gin (text gin_trgm_ops);
    create table "searchTitles" (num bigint primary key, words tsvector not null);
    create index "searchTitlesByWord" on "searchTitles" using gin (words);
    create table "searchWords" (
      num bigint not null, part integer not null, words tsvector not null, primary key (num, part)
    );
    create index "searchWordsByWord" on "searchWords" using gin (words);
    create index "searchWordsInParts" on "searchWords" (num) where part > 0;
  `.execute(db);
}
