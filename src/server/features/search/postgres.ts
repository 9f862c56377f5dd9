import { CompiledQuery, Kysely, type RawBuilder, type SqlBool, sql } from "kysely";
import { type Db, inBatches, postgresDialect } from "../../platform/database.ts";
import { outageOf } from "../../platform/outages.ts";
import type { Needle, Selection, Store } from "./store.ts";
import { spellings, type Term } from "./words.ts";

/** For each thread. Indexing reads on one connection while it writes on another. */
const CONNECTIONS = 4;
/** By default the planner would rather scan every page than look up a hundred, and compiles short queries. */
const PLANNER = "set random_page_cost = 1.1; set jit = off; set max_parallel_workers_per_gather = 0";
/** A tsvector holds under 1 MB, so a page with more different words than this is stored in parts. */
const PART_BYTES = 900_000;
/** Positions only tell `ts_rank` how often a word occurs, and past this many it hardly cares. */
const POSITIONS = Array.from({ length: 12 }, (_, count) =>
  Array.from({ length: count + 1 }, (_, index) => index + 1).join(","),
);

/** Literals, which bypass PostgreSQL's own parser and its locale. Words hold no quote or backslash. */
function vectors(words: string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const parts: string[][] = [[]];
  let bytes = 0;
  for (const [word, count] of counts) {
    const kept = Math.min(count, POSITIONS.length);
    const size = Buffer.byteLength(word) + 8 + 2 * kept;
    if (bytes + size > PART_BYTES) {
      parts.push([]);
      bytes = 0;
    }
    bytes += size;
    parts.at(-1)?.push(`'${word}':${POSITIONS[kept - 1]}`);
  }
  return parts.map((part) => part.join(" "));
}

function tsquery(terms: Term[], operator: "&" | "|"): RawBuilder<unknown> {
  const either = (term: Term): string =>
    spellings(term)
      .map(({ word, prefix }) => `'${word}'${prefix ? ":*" : ""}`)
      .join("|");
  return sql`${terms.map((term) => `(${either(term)})`).join(operator)}::tsquery`;
}

function matching(where: "searchTitles" | "searchWords", terms: Term[]): Selection {
  const rank = sql`-ts_rank(words, ${tsquery(terms, "|")}, 1)`;
  // The subquery hides a common word from the planner, which would unpack every page's vector to find it.
  const whole: Selection = sql`select num, ${rank} as rank from ${sql.table(where)}
    where words @@ (select ${tsquery(terms, "&")})`;
  if (where === "searchTitles") return whole;
  const inSomePart = terms.map((term) => sql`bool_or(words @@ ${tsquery([term], "&")})`);
  return sql`${whole} and part = 0 union all select num, min(${rank}) from "searchWords" where part > 0
    group by num having ${sql.join(inSomePart, sql` and `)}`;
}

function like(column: string, needle: Needle, ignoreCase: boolean): RawBuilder<SqlBool> {
  if (typeof needle === "string")
    return sql`${sql.ref(column)} ${ignoreCase ? sql`ilike` : sql`like`} ${`%${needle.replace(/[\\%_]/g, "\\$&")}%`}`;
  const [parts, operator] = "all" in needle ? [needle.all, sql` and `] : [needle.any, sql` or `];
  return sql`(${sql.join(
    parts.map((part) => like(column, part, ignoreCase)),
    operator,
  )})`;
}

export async function openPostgresStore(url: string): Promise<Store> {
  const dialect = await postgresDialect(url, {
    max: CONNECTIONS,
    async onCreateConnection(connection) {
      // Kysely never gives back a connection whose hook throws. A broken one fails its next query instead.
      await connection.executeQuery(CompiledQuery.raw(PLANNER)).catch((error: unknown) => {
        if (!outageOf(error)) throw error;
      });
    },
  });
  const db: Db = new Kysely({ dialect });
  return {
    db,
    writer: db,
    async add(trx, pages) {
      const titles = pages.map(({ num, titleWords }) => sql`(${num}, ${vectors(titleWords)[0]})`);
      await sql`insert into "searchTitles" values ${sql.join(titles)}`.execute(trx);
      // A whole page is part 0; the parts of a larger one count from 1.
      const rows = pages.flatMap(({ num, words }) =>
        vectors(words).map(
          (vector, index, all) => sql`(${num}, ${all.length > 1 ? index + 1 : 0}, ${vector})`,
        ),
      );
      for (const batch of inBatches(rows))
        await sql`insert into "searchWords" values ${sql.join(batch)}`.execute(trx);
    },
    async remove(trx, nums) {
      for (const table of ["searchTitles", "searchWords"])
        await sql`delete from ${sql.table(table)} where num in (${sql.join(nums)})`.execute(trx);
    },
    matching: (where, terms) => sql`select num from (${matching(where, terms)}) as matching`,
    ranking: (terms) => sql`${matching("searchWords", terms)} order by 2, 1 desc offset 0`,
    distance: async (vector) =>
      sql`coalesce(nullif(embeddings.vector::vector <=> ${JSON.stringify(vector)}::vector, 'NaN'), 1)`,
    mayHold: (where, needle, ignoreCase) =>
      sql`select num from ${sql.table(where === "key" ? "searchPages" : "searchTexts")} where ${like(where, needle, ignoreCase)}`,
    async tidy() {
      // Until autovacuum comes by, the planner would take these tables for empty, and GIN would scan a list.
      await sql`analyze pages, "searchPages", "searchTitles", "searchWords"`.execute(db);
      for (const index of ["searchTitleGrams", "searchTextGrams", "searchTitlesByWord", "searchWordsByWord"])
        await sql`select gin_clean_pending_list(${`"${index}"`})`.execute(db);
    },
    close: () => db.destroy(),
  };
}
