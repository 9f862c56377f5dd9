import type { Logger } from "pino";
import type { Blobs } from "../platform/blobs.ts";
import { Bus } from "../platform/bus.ts";
import { joinNodes, type Node } from "../platform/cluster/node.ts";
import { serverSecret } from "../platform/data-folder.ts";
import { type Db, openDatabase } from "../platform/database.ts";
import { Jobs } from "../platform/jobs.ts";
import { createLog } from "../platform/log.ts";
import { migrate } from "../platform/migrations/index.ts";
import { Vault } from "../platform/secrets.ts";
import type { Settings } from "../platform/settings.ts";
import type { Traffic } from "../platform/traffic.ts";
import { Documents } from "../sync/documents.ts";
import { Rooms } from "../sync/rooms.ts";
import { Runner } from "./conversations/runner.ts";
import { openBlobs } from "./files/blobs.ts";
import { SearchIndex } from "./search/search-index.ts";

/** What lives as long as the server does. */
export interface Services {
  settings: Settings;
  log: Logger;
  traffic: Traffic;
  db: Db;
  blobs: Blobs;
  bus: Bus;
  node: Node;
  jobs: Jobs;
  vault: Vault;
  rooms: Rooms;
  documents: Documents;
  search: SearchIndex;
  runs: Runner;
}

export async function openServices(settings: Settings): Promise<Services> {
  const log = createLog(settings.env);
  const traffic = { sockets: 0 };
  const db = await openDatabase(settings);
  const bus = new Bus(log);
  const node = await migrate(db)
    .then(() => joinNodes(settings, bus, log))
    .catch(async (error: unknown) => {
      await db.destroy();
      throw error;
    });
  const jobs = new Jobs(db, log);
  const vault = new Vault(serverSecret(settings));
  const blobs = openBlobs({ settings, db, vault });
  const rooms = new Rooms({ db, bus, log });
  const documents = new Documents(db, rooms);
  const search = new SearchIndex({ settings, db, bus, log });
  const runs = new Runner({ db, bus, log, node }, () => services);
  const platform = { settings, log, traffic, db, blobs, bus, node, jobs, vault };
  const services: Services = { ...platform, rooms, documents, search, runs };
  return services;
}

export async function closeServices(services: Services): Promise<void> {
  await services.jobs.close();
  await services.rooms.close();
  await services.search.close();
  await services.node.leave();
  await services.db.destroy();
}
