import type { Author } from "../../../shared/pages.ts";
import { type Db, inBatches } from "../../platform/database.ts";

export async function findAuthors(db: Db, ids: Iterable<string>): Promise<Author[]> {
  const authors: Author[] = [];
  for (const batch of inBatches([...new Set(ids)])) {
    const rows = await db
      .selectFrom("authors")
      .leftJoin("users", "users.id", "authors.askedBy")
      .select(["authors.id", "authors.name", "authors.kind", "users.name as askedBy"])
      .where("authors.id", "in", batch)
      .execute();
    authors.push(...rows);
  }
  return authors;
}
