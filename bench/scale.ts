import { setTimeout as sleep } from "node:timers/promises";
import { newDrive } from "../test/support/people.ts";
import { exportZip, importZip, zipOf } from "../test/support/transfer.ts";
import { CORPUS_SIZE, prosePages, type Seeded, startSeeded } from "./corpus.ts";
import { megabytes } from "./memory.ts";
import { pacedModel } from "./model.ts";
import { against, percentile, type Row, sideBySide, timed, within } from "./results.ts";
import { startCoterie } from "./servers.ts";

const ROUNDS = 60;
const IDLE_MS = 20_000;
const count = (pages: number): string => `${pages.toLocaleString("en")} pages`;

/** What people do all day, each time on a page that the server has not had open. */
async function everyday({
  owner: { api },
  driveId,
}: Seeded): Promise<Record<string, (n: number) => Promise<unknown>>> {
  const list = async (parentId?: string) =>
    (await api("GET /api/drives/{driveId}/pages", { driveId, parentId })).items;
  const pageIds: string[] = [];
  for (const { id } of (await list()).slice(0, ROUNDS)) pageIds.push((await list(id))[0]?.id ?? "");
  const { id: chatId } = await api("POST /api/pages", { driveId, title: "Agent", type: "AI_CHAT" });
  const questions = prosePages(ROUNDS).map(({ title }) => `What do we know about ${title}?`);
  return {
    "Opening a page": (n) => api("GET /api/pages/{pageId}", { pageId: pageIds[n] ?? "" }),
    "Listing 100 folders": () => list(),
    "A turn with an instant model": async (n) =>
      (
        await api.fetch("POST /api/pages/{pageId}/messages", { pageId: chatId, content: questions[n] ?? "" })
      ).text(),
  };
}

export async function benchScale(): Promise<Row[]> {
  const model = await pacedModel({ firstTokenMs: 0, tokens: 1, tokenMs: 0 });
  const rows: Row[] = [];
  const servers: Seeded[] = [];
  try {
    for (const pages of [100, CORPUS_SIZE]) {
      const server = await startSeeded("pages", pages, model.env);
      servers.push(server);
      await sleep(IDLE_MS);
      rows.push(
        against(`${count(pages)}: start to ready, ms`, server.startMs, 1000),
        against(`${count(pages)}: idle memory, MB`, megabytes(server.pid, "VmRSS"), 150),
      );
    }
    const [small = {}, large = {}] = await Promise.all(servers.map(everyday));
    for (const name of Object.keys(large)) {
      const times = { ours: [] as number[], peer: [] as number[] };
      for (let n = 0; n < ROUNDS; n++) {
        times.peer.push((await timed(async () => small[name]?.(n)))[0]);
        times.ours.push((await timed(async () => large[name]?.(n)))[0]);
      }
      const medians = { ours: percentile(times.ours, 0.5), peer: percentile(times.peer, 0.5) };
      rows.push(within(`${name} among ${count(CORPUS_SIZE)}, ms`, medians, count(100), 2));
    }
    return rows;
  } finally {
    await Promise.all([model.stop(), ...servers.map((server) => server.stop())]);
  }
}

async function transfer(pages: number): Promise<Record<"Importing" | "Exporting", number>> {
  const texts = prosePages(pages).map(({ content }, n) => [`${n % 50}/${n}.md`, `${content}\n\nmark${n}z`]);
  const zip = await zipOf(Object.fromEntries(texts));
  const { owner, stop } = await startCoterie();
  try {
    const driveId = await newDrive(owner);
    const [Importing] = await timed(async () => {
      await importZip(owner, driveId, zip);
      const q = `mark${pages - 1}z`;
      const deadline = Date.now() + 300_000;
      while ((await owner.api("GET /api/search", { q })).items.length === 0)
        if (Date.now() > deadline) throw new Error("An imported page was never found.");
    });
    return { Importing, Exporting: (await timed(() => exportZip(owner, driveId)))[0] };
  } finally {
    await stop();
  }
}

export async function benchTransfer(): Promise<Row[]> {
  const pages = CORPUS_SIZE / 10;
  const { ours, peer } = await sideBySide(
    () => transfer(pages),
    () => transfer(pages / 10),
  );
  return (["Importing", "Exporting"] as const).map((name) =>
    within(`${name} ${count(pages)}, ms`, { ours: ours[name], peer: peer[name] }, count(pages / 10), 12),
  );
}
