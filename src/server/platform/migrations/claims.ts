import type { Db } from "../database.ts";

export async function claims({ schema }: Db): Promise<void> {
  await schema
    .alterTable("users")
    .addColumn("selfClaimed", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
}
