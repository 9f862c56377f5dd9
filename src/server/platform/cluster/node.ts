import { CompiledQuery, Kysely } from "kysely";
import type { Logger } from "pino";
import type { Bus } from "../bus.ts";
import { folderId } from "../data-folder.ts";
import { type Db, postgresDialect } from "../database.ts";
import { newId } from "../ids.ts";
import { sever } from "../postgres-sockets.ts";
import { repeat } from "../repeat.ts";
import { hashToken } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { type Mailbox, openMailbox } from "./mailbox.ts";
import { BEAT_MS, LEASE_MS, Membership } from "./membership.ts";
import { NodeRelay } from "./relay.ts";

/** This process, among any others on its database. */
export interface Node {
  /** New with every start. */
  id: string;
  /** In a cluster: whether the bus is up, and how many nodes this one knows of, itself included. */
  cluster(): { bus: "up" | "down"; nodes: number } | undefined;
  leave(): Promise<void>;
}

/** Takes a lease on a PostgreSQL database, and with REDIS_URL connects `bus` to the other nodes'. */
export async function joinNodes(settings: Settings, bus: Bus, log: Logger): Promise<Node> {
  const id = newId();
  const { databaseUrl, redisUrl, env } = settings;
  // The data folder's lock already makes it the only one.
  if (!databaseUrl) return { id, cluster: () => undefined, leave: async () => {} };

  // A connection of its own, so that a queue of requests cannot cost the node its lease.
  const dialect = await postgresDialect(databaseUrl, {
    max: 1,
    // Nor can a busy disk: a renewal that a crash loses is made again.
    onCreateConnection: async (connection) =>
      void (await connection.executeQuery(CompiledQuery.raw("set synchronous_commit = off"))),
  });
  const db: Db = new Kysely({ dialect });
  const cluster = redisUrl ? hashToken(`cluster ${env.COTERIE_SECRET} ${env.COTERIE_S3_BUCKET}`) : null;
  const membership = new Membership(db, { id, folder: folderId(settings), cluster });
  let mailbox: Mailbox | undefined;
  const relay = new NodeRelay(id, bus, (to, text) => mailbox?.post(to, text));
  let isCutOff = false;
  const beat = async (): Promise<void> => {
    mailbox?.probe();
    const wasCutOff = isCutOff;
    const readAt = performance.now();
    isCutOff = true;
    // Counted in beats, so that a pause of this process is not taken for the database's silence.
    let silentMs = 0;
    const watching = setInterval(() => {
      silentMs += BEAT_MS;
      if (silentMs >= LEASE_MS) sever(databaseUrl);
    }, BEAT_MS).unref();
    relay.meet(await membership.renew(relay.sent).finally(() => clearInterval(watching)), readAt);
    isCutOff = false;
    if (wasCutOff && mailbox) relay.repairAll();
  };
  try {
    if (redisUrl) {
      mailbox = await openMailbox(redisUrl, id, log, (text) => {
        relay.receive(text).catch((err: unknown) => log.error({ err }, "A node's message could not be read"));
      });
      bus.connect(relay);
    }
    await membership.join();
    await beat();
  } catch (error) {
    mailbox?.close();
    await db.destroy();
    throw error;
  }
  const beating = repeat(BEAT_MS, beat, (err) =>
    log.error({ err }, "This node's lease could not be renewed"),
  );
  return {
    id,
    cluster: () => mailbox && { bus: mailbox.isUp ? "up" : "down", nodes: relay.peers + 1 },
    async leave() {
      await beating.stop();
      relay.flush();
      // If the database is out of reach, the lease lapses instead.
      await membership.leave().catch(() => {});
      mailbox?.close();
      await db.destroy();
    },
  };
}
