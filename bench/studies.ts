import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";
import { launchChromium } from "../e2e/support/chromium.ts";
import { runCrowd } from "../test/support/crowd.ts";
import { join } from "../test/support/people.ts";
import { serverProcess } from "../test/support/process.ts";
import { forgetPeak, megabytes } from "./memory.ts";
import { pacedModel } from "./model.ts";
import { against, type Row } from "./results.ts";

const SCALE = Number(process.env.BENCH_SCALE ?? 1);

export async function benchCrowd(): Promise<Row[]> {
  const people = Math.round(1000 * SCALE);
  const model = await pacedModel({ firstTokenMs: 300, tokens: 30, tokenMs: 20 });
  const crowd = { people, arrivalMs: 55_000, timeoutSeconds: 30, env: model.env };
  const result = await runCrowd(crowd).finally(model.stop);
  console.error(JSON.stringify(result));
  const faults = Object.values(result.faults).reduce((sum, count) => sum + count);
  return [against(`${people} participants in a minute across kill -9, faults in the data`, faults, 1)];
}

/** Exports this many events as CSV from a server that has just started. */
async function exportEvents(events: number): Promise<{ peak: number; seconds: number }> {
  const server = await serverProcess();
  try {
    const { api } = await join(server.setupUrl, "Owner");
    const source = "{ requireAuth: false, pages: [{ id: only, end: true }] }";
    const { id: studyId, configId } = await api("POST /api/studies", { source });
    const { view } = await api("POST /api/participate/{configId}", { configId, key: "the-one-participant" });
    await server.stop();
    const db = new Database(joinPath(server.dataDir, "coterie.db"));
    db.prepare(`
      with recursive n(i) as (select 1 union all select i + 1 from n where i < ?)
      insert into studyEvents (studyId, sessionId, type, pageId, componentType, componentId, data, response, timestamp, createdAt)
      select ?, ?, 'trial', 'task', 'html', 'html-0',
        json_object('ms', i % 997, 'typed', 'A "short", line ' || i, 'key' || (i % 20), json_array(i)), 0, i, i from n
    `).run(events, studyId, view.sessionId);
    db.close();
    await server.start();
    await setTimeout(3000);
    forgetPeak(server.pid);
    const began = performance.now();
    const { body } = await api.fetch("GET /api/studies/{studyId}/export", { studyId, file: "events" });
    let lines = 0;
    for await (const chunk of body ?? [])
      lines += Buffer.from(chunk).toString("latin1").split("\n").length - 1;
    if (lines !== events) throw new Error(`${lines} of ${events} events were exported.`);
    return { peak: megabytes(server.pid, "VmHWM"), seconds: (performance.now() - began) / 1000 };
  } finally {
    await server.remove();
  }
}

export async function benchStudyExport(): Promise<Row[]> {
  const events = Math.round(1_000_000 * SCALE);
  const [small, large] = [await exportEvents(events / 10), await exportEvents(events)];
  const row = (figure: "peak" | "seconds", unit: string, most: number): Row => ({
    measure: `Exporting ${events.toLocaleString("en")} events as CSV, ${unit}`,
    ours: large[figure],
    peer: small[figure],
    peerName: "a tenth as many",
    target: `within ${most} times`,
    met: large[figure] <= most * small[figure],
  });
  return [row("peak", "peak MB", 1.25), row("seconds", "seconds", 12)];
}

/** What Chromium is sent, as gzip, for an example's consent page and then for its chat and workspace. */
export async function benchParticipantScript(): Promise<Row[]> {
  const [server, browser] = await Promise.all([serverProcess(), launchChromium()]);
  try {
    const { api } = await join(server.setupUrl, "Owner");
    const source = readFileSync(new URL("../examples/evaluation.yaml", import.meta.url), "utf8");
    const page = await browser.newPage();
    const scripts = new Set<string>();
    page.on("request", (request) => request.resourceType() === "script" && scripts.add(request.url()));
    const kilobytes = async (): Promise<number> => {
      const heads = [...scripts].map((url) =>
        fetch(url, { method: "HEAD", headers: { "accept-encoding": "gzip" } }),
      );
      return (
        (await Promise.all(heads)).reduce(
          (sum, { headers }) => sum + Number(headers.get("content-length")),
          0,
        ) / 1000
      );
    };
    await page.goto((await api("POST /api/studies", { source })).url, { waitUntil: "networkidle" });
    const first = await kilobytes();
    await page.getByRole("button", { name: "I agree" }).click();
    await page.getByRole("textbox", { name: "Recommendation" }).waitFor();
    console.error(`With a workspace: ${(await kilobytes()).toFixed(0)} KB`);
    return [against("A participant's first page, KB of gzipped script", first, 150)];
  } finally {
    await Promise.all([browser.close(), server.remove()]);
  }
}
