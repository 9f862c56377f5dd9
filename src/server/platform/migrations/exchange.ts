import { sql } from "kysely";
import { type Db, isPostgres } from "../database.ts";

/**
 * For sync/elsewhere.ts. It is a function because the logs must be read in a snapshot taken after their locks, which
 * takes a second statement, and a node's CPU goes mostly on round trips. One order of locks rules out deadlock.
 */
export async function exchange(db: Db): Promise<void> {
  if (!isPostgres(db)) return;
  await sql`
    create function "exchangeEntries"(ids text[], known int[], locked boolean[], typed bytea[], now bigint)
    returns table (id text, seq int, at bigint, kind text, edits bytea) language plpgsql as $$
    #variable_conflict use_column
    begin
      perform pg_advisory_xact_lock(1, key) from (
        select distinct hashtext(id) as key from unnest(ids, locked) as room (id, wanted) where wanted order by key
      ) as keys;
      return query with own as (
        insert into "documentLog" ("documentId", seq, at, kind, edits)
        select id, 1 + greatest(
          0,
          (select max(seq) from "documentLog" where "documentId" = id),
          (select max("lastSeq") from "documentSegments" where "documentId" = id)
        ), now, 'typing', added
        from unnest(ids, typed) as room (id, added) where added is not null
        returning "documentId", seq, at, kind
      ), marked as (
        insert into stale (id, mark, at) select "documentId", 1, now from own order by "documentId" collate "C"
        on conflict (id) do update set mark = stale.mark + 1, at = now
      )
      select *, ''::bytea from own
      union all
      select id, newer.* from unnest(ids, known) as room (id, had), lateral (
        select seq, at, kind, edits from "documentLog" where "documentId" = id and seq > had
        union all
        select "lastSeq", null, null, null from "documentSegments" where "documentId" = id and "lastSeq" > had
        offset 0
      ) as newer
      order by 2;
    end $$`.execute(db);
}
