import { sql } from "kysely";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Services } from "../features/services.ts";
import { dayOf } from "../features/usage/days.ts";

type Sample = { value: number } & Record<string, string | number>;

const OPEN_RUNS = ["queued", "running", "paused"] as const;
const COUNT = sql<number>`count(*)`.as("value");
/** So that a database which hangs does not cost a scrape its other figures. */
const READ_MS = 3000;

/** Labels hold only names from the code and of models: never an id, a title or a path. */
export function createRegistry({ db, log, rooms, traffic }: Services): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  const requests = new Counter({
    name: "coterie_http_requests_total",
    help: "Requests that this node has answered.",
    labelNames: ["method", "route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: "coterie_http_request_seconds",
    help: "Time until the end of the answer.",
    labelNames: ["method", "route"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers,
  });
  traffic.onServed = ({ method, route, status, ms }) => {
    requests.inc({ method, route, status });
    durations.observe({ method, route }, ms / 1000);
  };

  /** A gauge that is read at each scrape. It has no samples while it cannot be read. */
  const gauge = (name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): Gauge =>
    new Gauge({
      name: `coterie_${name}`,
      help,
      labelNames,
      registers,
      async collect() {
        const late = new Promise<Sample[]>((resolve) => setTimeout(resolve, READ_MS, []).unref());
        const samples = await Promise.race([read(), late]).catch((err: unknown) => {
          log.warn({ err, metric: name }, "A metric could not be read");
          return [];
        });
        this.reset();
        for (const { value, ...labels } of samples) this.set(labels, Number(value));
      },
    });

  gauge("sockets", "WebSockets open on this node.", [], async () => [{ value: traffic.sockets }]);
  gauge("rooms", "Documents in this node's memory.", [], async () => [{ value: rooms.size }]);
  gauge("database_up", "1 if the database answers this node.", [], async () => {
    await sql`select 1`.execute(db);
    return [{ value: 1 }];
  });
  gauge("runs", "Agents' turns that have not ended, on all nodes.", ["state"], async () => {
    const open = db.selectFrom("runs").select(["state", COUNT]).where("state", "in", OPEN_RUNS);
    return [...OPEN_RUNS.map((state) => ({ state, value: 0 })), ...(await open.groupBy("state").execute())];
  });
  gauge("jobs", "Background jobs, on all nodes.", ["kind", "state"], () => {
    const now = Date.now();
    const state = sql<string>`case when "leaseUntil" > ${now} then 'running' when "runAt" <= ${now} then 'due' else 'later' end`;
    return db
      .selectFrom(
        db
          .selectFrom("jobs")
          .select(["kind", state.as("state")])
          .as("each"),
      )
      .select(["kind", "state", COUNT])
      .groupBy(["kind", "state"])
      .execute();
  });
  gauge("tokens_today", "Tokens since midnight UTC, on all nodes.", ["model", "direction"], async () => {
    const rows = await db
      .selectFrom("tokenUsage")
      .select(({ fn }) => [
        "model",
        fn.sum<number>("inputTokens").as("input"),
        fn.sum<number>("outputTokens").as("output"),
      ])
      .where("day", "=", dayOf(Date.now()))
      .groupBy("model")
      .execute();
    return rows.flatMap(({ model, input, output }) => [
      { model, direction: "input", value: input },
      { model, direction: "output", value: output },
    ]);
  });
  return registry;
}
