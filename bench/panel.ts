import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Page } from "playwright-core";
import { launchChromium } from "../e2e/support/chromium.ts";
import { newDrive, type Person } from "../test/support/people.ts";
import { percentile, type Row, sideBySide } from "./results.ts";
import { startCoterie } from "./servers.ts";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const MESSAGES = { short: 20, long: Math.max(40, Math.round(2000 * SCALE)) };
/** Each turn finds the files of another batch, so that the pages a conversation has used grow with it. */
const BATCHES = { count: MESSAGES.long / 10, files: 10 };
const ANSWER = "The **first** one is the sharpest, and the others are close behind it. ".repeat(6);
const CHAT = "/api/workspace/{workspaceId}/agent/conversations/{conversationId}";

/** A Chat Completions server that searches for a question's last word, and then answers. */
async function searchingModel(): Promise<{ env: Record<string, string>; stop(): void }> {
  const server = createServer(async (request, response) => {
    const { messages, tools } = (await json(request)) as {
      messages: { role: string; content: string }[];
      tools?: unknown[];
    };
    const last = messages.at(-1);
    const search = {
      name: "list_files",
      arguments: JSON.stringify({ query: last?.content.split(" ").at(-1) }),
    };
    const delta =
      tools?.length && last?.role === "user"
        ? { tool_calls: [{ index: 0, id: "call", function: search }] }
        : { content: ANSWER };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    env: { COTERIE_COMPATIBLE_URL: url, COTERIE_MODEL: "compatible/bench" },
    stop: () => void server.close().closeAllConnections(),
  };
}

/** Has a real conversation of this many messages, and leaves it in the bar under that number. */
async function converse({ api, workspaceId }: Person, bucketId: string, messages: number): Promise<string> {
  const { id: conversationId } = await api("POST /api/workspace/{workspaceId}/agent/conversations", {
    ...{ workspaceId, bucketId },
    title: `${messages} messages`,
    uiState: { view: "minimized" },
  });
  for (let turn = 0; turn < messages / 2; turn++) {
    const content = `Find batch${turn % BATCHES.count}x`;
    const events = await (
      await api.fetch(`POST ${CHAT}/messages`, { workspaceId, conversationId, content })
    ).text();
    if (!events.includes(`"total":${BATCHES.files}`) || !events.includes('"status":"completed"'))
      throw new Error(`A turn did not find its files: ${events.slice(-400)}`);
  }
  return conversationId;
}

/** From the click on a conversation's pill to the frame after its turns are drawn. */
async function openMs(page: Page, messages: number): Promise<number> {
  const pill = page.getByRole("button", { name: new RegExp(`^(Done )?${messages} messages$`) });
  const ms = await pill.evaluate(async (button: HTMLElement) => {
    const began = performance.now();
    button.click();
    while (!document.querySelector("[data-turn] .answer")) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
  });
  await page.getByRole("button", { name: "Minimize" }).click();
  await page.locator("[data-agent-window]").waitFor({ state: "detached" });
  return ms;
}

async function median(count: number, measure: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let n = 0; n < count; n++) times.push(await measure());
  return percentile(times, 0.5);
}

export async function benchPanel(): Promise<Row[]> {
  const model = await searchingModel();
  const [server, browser] = await Promise.all([startCoterie(model.env), launchChromium()]);
  try {
    const { owner } = server;
    const { api, workspaceId } = owner;
    const driveId = await newDrive(owner);
    await api("PATCH /api/drives/{driveId}", { driveId, intelligence: true, agentEnabled: true });
    for (let n = 0; n < BATCHES.count * BATCHES.files; n++) {
      const path = `batch${n % BATCHES.count}x scan ${n}.txt`;
      await api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body: `Scan ${n}` });
    }
    const short = await converse(owner, driveId, MESSAGES.short);
    const long = await converse(owner, driveId, MESSAGES.long);

    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const [name = "", value = ""] = owner.headers.cookie?.split("=") ?? [];
    await context.addCookies([{ name, value, url: server.url }]);
    const page = await context.newPage();
    await page.goto(`${server.url}/settings`);
    await openMs(page, MESSAGES.short);

    const opening = (conversationId: string, messages: number) => async () => ({
      browser: await median(7, () => openMs(page, messages)),
      api: await median(51, async () => {
        const began = performance.now();
        await api(`GET ${CHAT}`, { workspaceId, conversationId });
        return performance.now() - began;
      }),
    });
    const { ours, peer } = await sideBySide(opening(long, MESSAGES.long), opening(short, MESSAGES.short));
    return (["browser", "api"] as const).map((way) => ({
      measure: `Opening a conversation of ${MESSAGES.long} messages, ${way === "api" ? "over HTTP" : "in the browser"}, ms`,
      ours: ours[way],
      peer: peer[way],
      peerName: `${MESSAGES.short} messages`,
      target: "at most 1.5",
      met: ours[way] <= 1.5 * peer[way],
    }));
  } finally {
    await Promise.all([browser.close(), server.stop()]);
    model.stop();
  }
}
