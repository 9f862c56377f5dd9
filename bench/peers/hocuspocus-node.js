import { Database } from "@hocuspocus/extension-database";
import { Redis } from "@hocuspocus/extension-redis";
import { Server } from "@hocuspocus/server";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query("create table if not exists documents (name text primary key, data bytea)");
const redis = new URL(process.env.REDIS_URL);
const server = new Server({
  address: "127.0.0.1",
  port: 0,
  quiet: true,
  flushDelay: 15,
  extensions: [
    new Redis({ host: redis.hostname, port: Number(redis.port) }),
    new Database({
      fetch: async ({ documentName }) =>
        (await pool.query("select data from documents where name = $1", [documentName])).rows[0]?.data ??
        null,
      store: ({ documentName, state }) =>
        pool.query("insert into documents values ($1, $2) on conflict (name) do update set data = $2", [
          documentName,
          state,
        ]),
    }),
  ],
});
await server.listen();
console.log(`http://127.0.0.1:${server.address.port}`);
