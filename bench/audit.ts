// How long a page of the audit log takes at a million entries. With TEST_DIALECT=postgres and TEST_POSTGRES_URL, there.
//   npx tsx bench/audit.ts
import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import { startServer } from "../src/server/main.ts";
import { readSettings } from "../src/server/platform/settings.ts";
import type { Input } from "../src/shared/client.ts";
import { join } from "../test/support/people.ts";
import { freshStorage } from "../test/support/storage.ts";

const ENTRIES = 1_000_000;
const START = Date.parse("2020-01-01");

const storage = await freshStorage();
const server = await startServer(readSettings(storage.dataDir, storage.env), { host: "127.0.0.1", port: 0 });
try {
  const { api } = await join(server.setupUrl ?? "", "Owner");
  // One entry a minute, by 200 people in 50 drives. One in a thousand is not an agent's.
  await sql`with recursive n(i) as (select 100 union all select i + 1 from n where i < ${sql.lit(ENTRIES + 99)})
    insert into audit (id, at, topic, action, via, details, "userId", "driveId", "pageId", "runId")
    select i, ${sql.lit(START)} + cast(i as bigint) * 60000,
      case when i % 1000 = 0 then 'key' else 'agent' end,
      case when i % 1000 = 0 then 'key.revoked' else 'agent.edited' end,
      'agent', '{}', 'u' || (i % 200), 'd' || (i % 50), 'p' || (i % 100000), 'r' || (i / 5) from n`.execute(
    server.services.db,
  );
  // PostgreSQL gathers statistics by itself within a minute; SQLite runs without them.
  if (storage.env.DATABASE_URL) await sql`analyze audit`.execute(server.services.db);

  // The connections that waited meanwhile have timed out.
  await setTimeout(1000);
  const cases: Input<"GET /api/audit">[] = [
    {},
    { cursor: "500000" },
    { topic: "key" },
    { userId: "u7" },
    { pageId: "p7" },
    { topic: "agent", runId: "r777" },
    { topic: "agent", userId: "nobody" },
    { topic: "agent", action: "key.revoked" },
    { userId: "u7", driveId: "d8" },
    { until: "2020-01-05" },
    { since: "2020-01-05" },
    { since: "2099-01-01" },
    { topic: "agent", since: "2020-02-01", until: "2020-02-02" },
    { topic: "agent", since: "2020-02-01", until: "2021-02-02" },
  ];
  for (const filters of cases) {
    const times: number[] = [];
    for (let round = 0; round < 5; round++) {
      const began = performance.now();
      await api("GET /api/audit", filters);
      times.push(performance.now() - began);
    }
    console.log(
      `${times
        .sort((a, b) => a - b)[2]
        ?.toFixed(0)
        .padStart(5)} ms  ${JSON.stringify(filters)}`,
    );
  }
} finally {
  await server.close();
  await storage.remove();
}
