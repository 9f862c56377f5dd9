import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import * as Y from "yjs";
import { updateMessage } from "../src/server/sync/messages.ts";
import { CONTENT } from "../src/shared/sync.ts";
import { picture } from "../test/support/indexing.ts";
import { newDocument, newDrive, type Person } from "../test/support/people.ts";
import { docx, paragraph, pdf, xlsx } from "../test/support/samples.ts";
import { type Files, importZip, zipOf } from "../test/support/transfer.ts";
import { percentile, type Row } from "./results.ts";
import { startCoterie } from "./servers.ts";

const FILES = Math.round(20_000 * Number(process.env.BENCH_SCALE ?? 1));
const KEY_MS = 50;
const QUIET_MS = 5000;

const lines = (seed: number): string[] =>
  Array.from({ length: 50 }, (_, line) =>
    Array.from({ length: 12 }, (_, word) =>
      (((seed + 7) * (line * 12 + word + 1) ** 2) % 50_021).toString(36),
    ).join(" "),
  );

/** Of every hundred files: 2 photos of 3 megapixels, 2 PDFs, 2 Word documents, 2 workbooks, 10 web pages, and text. */
async function library(): Promise<Files> {
  const photo = await picture(1, 2000, 1500).jpeg().toBuffer();
  const files: Files = {};
  for (let n = 0; n < FILES; n++) {
    const [name, text, kind] = [`${n % 97}/${n}`, lines(n), n % 50];
    if (kind === 0) files[`${name}.jpg`] = photo;
    else if (kind === 1) files[`${name}.pdf`] = pdf([text.join("\n"), lines(-n).join("\n")]);
    else if (kind === 2) files[`${name}.docx`] = await docx(text.map((line) => paragraph(line)).join(""));
    else if (kind === 3)
      files[`${name}.xlsx`] = await xlsx({ Sheet: text.map((line) => line.split(" ", 8)) });
    else if (kind < 9) files[`${name}.html`] = `<p>${text.join("<p>")}`;
    else files[`${name}.${kind % 2 ? "log" : "ts"}`] = text.join("\n");
  }
  return files;
}

/** Types until `work` is done. Gives the delay until another person saw each key. */
async function typeDuring(owner: Person, pageId: string, work: Promise<unknown>): Promise<number[]> {
  const connect = (): WebSocket =>
    new WebSocket(`${owner.url.replace("http", "ws")}/sync/${pageId}`, { headers: owner.headers });
  const [typist, watcher] = [connect(), connect()];
  await Promise.all([once(typist, "open"), once(watcher, "open"), sleep(300)]);
  const doc = new Y.Doc();
  doc.on("update", (update: Uint8Array) => typist.send(updateMessage(update)));
  let going = true;
  void work.finally(() => {
    going = false;
  });
  const delays: number[] = [];
  while (going) {
    const sent = performance.now();
    doc.getText(CONTENT).insert(0, "a");
    await once(watcher, "message");
    delays.push(performance.now() - sent);
    await sleep(KEY_MS);
  }
  for (const socket of [typist, watcher]) socket.terminate();
  return delays;
}

/** Imports a library, and types in a document from then until all of it can be searched. */
export async function benchIndexing(): Promise<Row[]> {
  const zip = await zipOf(await library());
  const { owner, stop, cpuMs } = await startCoterie();
  try {
    const bucketId = await newDrive(owner);
    const { pageId } = await newDocument(owner, await newDrive(owner));
    const quiet = await typeDuring(owner, pageId, sleep(QUIET_MS));
    const began = performance.now();
    await importZip(owner, bucketId, zip);
    const [stored, cpuBefore] = [performance.now(), await cpuMs()];
    const indexed = async (): Promise<void> => {
      for (;;) {
        const { waiting, failures } = await owner.api("GET /api/buckets/{bucketId}/indexing", { bucketId });
        if (failures[0]) throw new Error(`${failures[0].title}: ${failures[0].file?.error}`);
        if (waiting === 0) return void (await owner.api("GET /api/search", { q: "word" }));
        await sleep(1000);
      }
    };
    const busy = await typeDuring(owner, pageId, indexed());
    const seconds = (performance.now() - stored) / 1000;
    console.error(
      `${(FILES / seconds).toFixed(0)} files a second, at ${(((await cpuMs()) - cpuBefore) / FILES).toFixed(2)} ms of the server's CPU each`,
    );
    const typing = (name: string, fraction: number, limit: number): Row => ({
      measure: `Typing while files are indexed, ${name} (ms)`,
      ours: percentile(busy, fraction),
      peer: percentile(quiet, fraction),
      peerName: "idle",
      target: `under ${limit} ms`,
      met: percentile(busy, fraction) < limit,
    });
    return [
      {
        measure: `Indexing ${FILES.toLocaleString("en")} mixed files (s)`,
        ours: seconds,
        peer: (stored - began) / 1000,
        peerName: "importing them",
        target: "100 files a second",
        met: FILES / seconds >= 100,
      },
      typing("median", 0.5, 50),
      typing("p99", 0.99, 100),
    ];
  } finally {
    await stop();
  }
}
