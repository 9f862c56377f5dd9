import type { Compilable, CompiledQuery } from "kysely";
import { type Db, isPostgres } from "./database.ts";

/**
 * For the few queries that nearly every request makes: building one takes longer than SQLite takes to answer it.
 * The query's parameters must be exactly its arguments, in order, and only their number may change its text.
 */
export function prepared<Values extends (string | number)[], Row>(
  build: (db: Db, ...values: Values) => Compilable<Row>,
): (db: Db, ...values: Values) => Promise<Row[]> {
  const known = new Map<string, CompiledQuery<Row>>();
  return async (db, ...values) => {
    const shape = `${isPostgres(db)} ${values.length}`;
    let query = known.get(shape);
    if (!query) {
      query = build(db, ...values).compile();
      if (JSON.stringify(query.parameters) !== JSON.stringify(values))
        throw new Error(`A prepared query's parameters are not its arguments: ${query.sql}`);
      known.set(shape, query);
    }
    return (await db.executeQuery<Row>({ ...query, parameters: values })).rows;
  };
}
