import { setTimeout as sleep } from "node:timers/promises";
import * as Y from "yjs";
import { catchUpMessage, savedMessage } from "../src/server/sync/messages.ts";
import { newDocument } from "../test/support/people.ts";
import { CORPUS_SIZE, prosePages, type Seeded, startSeeded } from "./corpus.ts";
import { percentile, type Row, timed } from "./results.ts";
import { filesOf, overHttp, ripgrep, type Search, startPostgres } from "./search-peers.ts";
import { drawQueries, FREQUENT_PATTERNS, PATTERNS } from "./search-queries.ts";
import { type } from "./typing.ts";

type Times = Pick<Row, "ours" | "peer">;

const REPEATS = 3;
const REGEX_LIMIT = 200;

const geometricMean = (all: Times[]): Times => {
  const mean = (side: keyof Times): number =>
    Math.exp(all.reduce((sum, times) => sum + Math.log(times[side]), 0) / all.length);
  return { ours: mean("ours"), peer: mean("peer") };
};

/** The geometric mean of each query's median time. The two sides take turns, and must agree on what they find. */
async function race(
  queries: string[],
  ours: Search,
  peer: Search,
  agree: (ours: string[], peer: string[]) => boolean,
): Promise<Times> {
  const runs = queries.map((query) => ({ query, ours: [] as number[], peer: [] as number[] }));
  for (let round = 0; round < REPEATS; round++) {
    for (const run of runs) {
      const [[oursMs, found], [peerMs, expected]] = [
        await timed(() => ours(run.query)),
        await timed(() => peer(run.query)),
      ];
      if (!agree(found, expected))
        throw new Error(
          `For ${run.query}, Coterie found ${found.length} pages and its peer ${expected.length}.`,
        );
      run.ours.push(oursMs);
      run.peer.push(peerMs);
    }
  }
  const medians = runs.map(({ query, ours, peer }) => ({
    query,
    ours: percentile(ours, 0.5),
    peer: percentile(peer, 0.5),
  }));
  if (process.env.BENCH_DETAIL) console.table(medians);
  return geometricMean(medians);
}

const samePages = (ours: string[], peer: string[]): boolean =>
  peer.length >= REGEX_LIMIT ? ours.length === REGEX_LIMIT : `${ours.toSorted()}` === `${peer.toSorted()}`;

const row = (measure: string, times: Times, peerName: string, factor?: number): Row => ({
  measure: `${measure}, ms`,
  ...times,
  peerName,
  target: factor ? `${1 / factor} or less` : "none",
  met: !factor || times.ours * factor <= times.peer,
});

const searching = ({ url, driveId, owner }: Seeded, mode: string, limit: number): Search =>
  overHttp(url, { driveId, mode, limit: `${limit}` }, owner.headers);

export async function benchSearch(): Promise<Row[]> {
  const postgresUrl = process.env.BENCH_POSTGRES_URL ?? process.env.TEST_POSTGRES_URL;
  if (!postgresUrl) console.error("Set BENCH_POSTGRES_URL to compare search with PostgreSQL's.");
  const pages = prosePages(CORPUS_SIZE);
  const queries = drawQueries(pages);
  const files = await filesOf(pages);
  const postgres = postgresUrl ? await startPostgres(postgresUrl, files, pages) : undefined;
  const server = await startSeeded("pages");
  const [text, regex] = [searching(server, "text", 20), searching(server, "regex", REGEX_LIMIT)];
  try {
    const literal = await race(queries.literal, regex, ripgrep(files), samePages);
    const rows = [row("Regex with a literal", literal, "ripgrep", 20)];
    if (!postgres) return rows;
    const peerText = overHttp(postgres.url, { mode: "text", limit: "20" });
    const peerRegex = overHttp(postgres.url, { mode: "regex", limit: `${REGEX_LIMIT}` });
    // Until both servers' code is compiled, on words that are not measured.
    for (let n = 0; n < 1500; n++) await Promise.all([text(`${1000 + n} no`), peerText(`${1000 + n} no`)]);
    const ranked: Row[] = [];
    for (const kind of ["rare", "two-word", "common"] as const) {
      // The two find different forms of a word, and rank differently.
      const times = await race(
        queries[kind],
        text,
        peerText,
        (found, expected) => found.length > 0 || expected.length === 0 || kind === "rare",
      );
      ranked.push(row(`Ranked search, ${kind}`, times, "PostgreSQL GIN"));
    }
    return [
      ...ranked,
      row("Ranked search, geometric mean", geometricMean(ranked), "PostgreSQL GIN", 2),
      ...rows,
      row("Regex without a literal", await race(PATTERNS, regex, peerRegex, samePages), "PostgreSQL ~", 2),
      row(
        "The same, matching many pages",
        await race(FREQUENT_PATTERNS, regex, peerRegex, samePages),
        "PostgreSQL ~",
      ),
    ];
  } finally {
    await Promise.all([server.stop(), postgres?.stop()]);
  }
}

/** Typing in an open document, alone and then while searches of each kind run and pages are added without pause. */
export async function benchTypingUnderSearch(): Promise<Row[]> {
  const pages = prosePages(CORPUS_SIZE);
  const { common } = drawQueries(pages);
  const server = await startSeeded("pages");
  const { owner, driveId } = server;
  async function typing(): Promise<number> {
    const { pageId } = await newDocument(owner, driveId);
    const target = {
      servers: [server],
      path: `/sync/${pageId}`,
      headers: owner.headers,
      prefix: new Uint8Array(),
      greeting: catchUpMessage(new Y.Doc(), Uint8Array.of(0)),
      askAck: savedMessage(1),
    };
    return (await type(target, { editors: 10, keysPerSecond: 5, cursors: true })).p99Ms;
  }
  let busy = true;
  async function repeat(work: (n: number) => Promise<unknown>): Promise<void> {
    for (let n = 0; busy; n++) await work(n);
  }
  try {
    const quiet = await typing();
    const loads = Promise.all([
      repeat((n) => searching(server, "text", 20)(common[n % common.length] ?? "")),
      repeat((n) => searching(server, "regex", 20)(PATTERNS[n % PATTERNS.length] ?? "")),
      repeat((n) => Promise.all([newDocument(owner, driveId, pages[n % pages.length]?.content), sleep(20)])),
    ]);
    const loaded = await typing().finally(() => {
      busy = false;
    });
    await loads;
    const measure = "Typing during searches and indexing: p99 delay, ms";
    return [
      {
        measure,
        ours: loaded,
        peer: quiet,
        peerName: "typing alone",
        target: "2 or less",
        met: loaded <= 2 * quiet,
      },
    ];
  } finally {
    await server.stop();
  }
}

/** One folder that holds every file. A wait of under 200 ms still feels like a direct answer. */
export async function benchListing(): Promise<Row[]> {
  const server = await startSeeded("files");
  const { owner, driveId: bucketId } = server;
  const list = (asked: object) => owner.api("GET /api/buckets/{bucketId}/files", { bucketId, ...asked });
  try {
    const parentId = (await list({ parentId: "top" })).items[0]?.id;
    const cases: Record<string, () => Promise<unknown>> = {
      "first 50 by name": () => list({ parentId }),
      "last 50 by name": () => list({ parentId, cursor: `${CORPUS_SIZE - 50}` }),
      "first 50 by size": () => list({ parentId, sort: "largest" }),
      "last year's PDFs about streams": () => list({ query: "last year's PDFs about streams" }),
      "videos over 100 MB in Folder 1": () => list({ query: "videos over 100 MB in Folder 1" }),
      "usage by type": () => owner.api("GET /api/buckets/{bucketId}/usage", { bucketId }),
    };
    const rows: Row[] = [];
    for (const [name, work] of Object.entries(cases)) {
      const times: number[] = [];
      for (let round = 0; round < 7; round++) times.push((await timed(work))[0]);
      rows.push(
        row(`${CORPUS_SIZE} files: ${name}`, { ours: percentile(times, 0.5), peer: 200 }, "the aim", 1),
      );
    }
    return rows;
  } finally {
    await server.stop();
  }
}
