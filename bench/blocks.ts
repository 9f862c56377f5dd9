import type { Page } from "playwright-core";
import { launchChromium } from "../e2e/support/chromium.ts";
import { CORPUS_SIZE, type Seeded, startSeeded } from "./corpus.ts";
import { percentile, type Row } from "./results.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const VIEWPORT = { width: 1440, height: 900 };

const graph = (query: string, chart: string, by: string): object => ({ type: "graph", query, chart, by });
const files = (query: string, view: string, sort?: string): object => ({
  type: "query",
  query,
  view,
  sort,
  limit: 8,
});
const numbers = (query: string): object => ({
  type: "ui",
  queries: { all: query },
  components: [
    {
      type: "layout",
      components: ["count", "size"].map((measure) => ({ type: "stat", source: "all", measure })),
    },
  ],
});

/** Every block asks something else, and a screen holds three or four of them. */
const BLOCKS = [
  numbers(""),
  graph("", "pie", "type"),
  files("photos", "grid"),
  graph("", "timeline", "month"),
  files("PDFs over 10 MB", "table", "largest"),
  graph("photos", "bar", "tag"),
  files("function", "list"),
  numbers("videos"),
  graph("PDFs", "line", "month"),
  files("tagged logo", "grid"),
  graph("over 1 MB", "bar", "person"),
  files("spreadsheets from last year", "table"),
  graph("request", "pie", "type"),
  files("error message", "list"),
  numbers("tagged draft"),
  graph("videos", "timeline", "year"),
  files("", "table", "newest"),
  graph("", "bar", "folder"),
  files("configuration photos", "grid"),
  files("videos", "list", "smallest"),
];

interface Opening {
  /** From the click on the page's link, and from the moment that its text is in the editor. */
  fromClick: number;
  fromText: number;
  urls: string[];
}

/** Runs in the browser. The clocks stop after the first frame in which no block on screen is waiting. */
const OPEN = `(link) => new Promise((resolve) => {
  performance.clearResourceTimings();
  const start = performance.now();
  let text;
  const onScreen = (selector) =>
    [...document.querySelectorAll(selector)].some((element) => element.getBoundingClientRect().top < innerHeight);
  const check = () => {
    if (!document.querySelector(".md-block")) return;
    text ??= performance.now();
    if (onScreen(".md-block:empty") || onScreen(".md-block [aria-busy]")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve({
      fromClick: performance.now() - start,
      fromText: performance.now() - text,
      urls: performance.getEntriesByType("resource").map(({ name }) => name).filter((url) => url.includes("exceptId")),
    })));
  };
  const observer = new MutationObserver(check);
  observer.observe(document.body, { childList: true, subtree: true });
  document.querySelector('a[href="' + link + '"]').click();
})`;

const FETCH = `async (url) => {
  const start = performance.now();
  await (await fetch(url)).json();
  return performance.now() - start;
}`;

/** A reload empties the app's cache of answers. It lands on a page without blocks, so the editor's code is there. */
async function open(page: Page, fromId: string, pageId: string): Promise<Opening> {
  await page.goto(`/p/${fromId}`, { waitUntil: "load" });
  await page.locator(`a[href="/p/${pageId}"]`).first().waitFor();
  await page.getByText("Saved", { exact: true }).waitFor();
  await page.waitForTimeout(500);
  const opening = await page.evaluate<Opening>(`(${OPEN})("/p/${pageId}")`);
  if ((await page.getByText(/No files match|did not load|needs a change/).count()) > 0)
    throw new Error("A block on screen is empty or broken, which would flatter the time.");
  return opening;
}

async function newPage(
  { owner: { api }, driveId: bucketId }: Seeded,
  driveId: string,
  blocks: object[],
): Promise<string> {
  const { id: pageId } = await api("POST /api/pages", { driveId, title: "Board", content: "Our files.\n" });
  for (const block of blocks)
    await api("POST /api/pages/{pageId}/blocks", { pageId, bucketId, block: { ...block } });
  return pageId;
}

/**
 * Opens a page of 20 blocks in Chromium, with the list turned so that different blocks are on screen. The clock runs
 * from the page's text reaching the editor until the blocks on screen are painted with their results: parsing,
 * requests, the server's work and drawing. It is set against the slowest of those requests, fetched alone by the
 * same browser. The second row adds the page's own opening to both sides: from the click, against that request plus
 * the time to open a page with one note.
 */
export async function benchBlocks(): Promise<Row[]> {
  const server = await startSeeded("files");
  const browser = await launchChromium();
  try {
    const { owner, url } = server;
    const context = await browser.newContext({ baseURL: url, viewport: VIEWPORT });
    const [name = "", value = ""] = owner.headers.cookie?.split("=") ?? [];
    await context.addCookies([{ name, value, url }]);
    const page = await context.newPage();
    const home = (await owner.api("GET /api/drives")).items.find(({ personal }) => personal)?.id ?? "";
    const plain = await newPage(server, home, []);
    const noted = await newPage(server, home, [{ type: "note", text: "Nothing to load." }]);
    const rows: Row[] = [];
    for (const turn of [0, 6, 13]) {
      const pageId = await newPage(server, home, [...BLOCKS.slice(turn), ...BLOCKS.slice(0, turn)]);
      const rounds: Record<"fromText" | "fromClick" | "alone" | "opening", number>[] = [];
      const { urls } = await open(page, plain, pageId);
      for (let round = 0; round < ROUNDS; round++) {
        const opening = (await open(page, plain, noted)).fromClick;
        const opened = await open(page, plain, pageId);
        let alone = 0;
        for (const one of urls)
          alone = Math.max(alone, await page.evaluate<number>(`(${FETCH})(${JSON.stringify(one)})`));
        rounds.push({ ...opened, alone, opening });
      }
      const median = (key: keyof (typeof rounds)[number]): number =>
        percentile(
          rounds.map((round) => round[key]),
          0.5,
        );
      const row = (clock: string, ours: number, peer: number, peerName: string): Row => ({
        measure: `20 blocks over ${CORPUS_SIZE.toLocaleString("en")} files, ${urls.length} queries on screen: ms from ${clock}`,
        ...{ ours, peer, peerName, target: "at most 2", met: ours <= 2 * peer },
      });
      rows.push(
        row("the text", median("fromText"), median("alone"), "the slowest query alone"),
        row(
          "the click",
          median("fromClick"),
          median("alone") + median("opening"),
          "that, and opening a page",
        ),
      );
    }
    return rows;
  } finally {
    await browser.close();
    await server.stop();
  }
}
