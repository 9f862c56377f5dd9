import type { Db } from "../database.ts";
import type { Flag } from "../tables.ts";
import { ownedBy, required, unique } from "./columns.ts";

export interface MediaTables {
  /** A FILE page that is a study's media. While it is `public`, anyone with `token` can load its `version`. */
  media: {
    pageId: string;
    token: string;
    public: Flag;
    version: number;
    /** The type to serve it as, if not the file's own. */
    contentType: string | null;
    metadata: string;
    updatedAt: number;
  };
}

export async function media(db: Db): Promise<void> {
  await db.schema
    .createTable("media")
    .addColumn("pageId", "text", (column) => ownedBy("pages")(column).primaryKey())
    .addColumn("token", "text", unique)
    .addColumn("public", "integer", required)
    .addColumn("version", "integer", required)
    .addColumn("contentType", "text")
    .addColumn("metadata", "text", required)
    .addColumn("updatedAt", "bigint", required)
    .execute();
}
