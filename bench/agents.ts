import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { newDocument, newDrive, type Person } from "../test/support/people.ts";
import { pacedModel, TOKEN } from "./model.ts";
import { percentile, type Row, sideBySide } from "./results.ts";
import { type Measured, startCoterie, startScript } from "./servers.ts";

type Ask = () => Promise<Response>;

/** Reads an answer's stream to its end. Gives the time to its first token, and throws unless all tokens came. */
async function firstTokenMs(ask: Ask, tokens: number): Promise<number> {
  const began = performance.now();
  let first: number | undefined;
  let received = "";
  for await (const chunk of (await ask()).body?.pipeThrough(new TextDecoderStream()) ?? []) {
    received += chunk;
    if (first === undefined && received.includes(TOKEN)) first = performance.now() - began;
  }
  // The finished message repeats the text.
  const streamed = received.replace(/^event: message\n.*$/gm, "").split(TOKEN).length - 1;
  if (first === undefined || streamed !== tokens)
    throw new Error(`Got ${streamed} of ${tokens} tokens: ${received.slice(-400)}`);
  return first;
}

async function newChat(owner: Person, driveId: string): Promise<(content?: string) => Promise<Response>> {
  const { id: pageId } = await owner.api("POST /api/pages", { driveId, title: "Agent", type: "AI_CHAT" });
  return (content = "Hello") => owner.api.fetch("POST /api/pages/{pageId}/messages", { pageId, content });
}

const times = <T>(count: number, make: (n: number) => Promise<T>): Promise<T[]> =>
  Promise.all(Array.from({ length: count }, (_, n) => make(n)));

export async function benchStreaming(): Promise<Row[]> {
  const [streams, tokens] = [50, 500];
  const model = await pacedModel({ firstTokenMs: 50, tokens, tokenMs: 20 });
  const measure = async (server: Measured, asks: Ask[]): Promise<{ cpuMs: number }> => {
    const round = (): Promise<number[]> => Promise.all(asks.map((ask) => firstTokenMs(ask, tokens)));
    await round();
    const before = await server.cpuMs();
    await round();
    return { cpuMs: (((await server.cpuMs()) - before) / (streams * tokens)) * 1000 };
  };
  const { ours, peer } = await sideBySide(
    async () => {
      const server = await startCoterie(model.env);
      const driveId = await newDrive(server.owner);
      return measure(server, await times(streams, () => newChat(server.owner, driveId))).finally(server.stop);
    },
    async () => {
      const server = await startScript("peers/stream-text.js", [], model.env);
      const ask: Ask = () =>
        fetch(server.url, { method: "POST", body: JSON.stringify({ content: "Hello" }) });
      return measure(server, Array<Ask>(streams).fill(ask)).finally(server.stop);
    },
  ).finally(model.stop);
  return [
    {
      measure: "50 streams: CPU ms per 1,000 tokens",
      ours: ours.cpuMs,
      peer: peer.cpuMs,
      peerName: "bare streamText",
      target: "0.5 or less",
      met: ours.cpuMs <= peer.cpuMs / 2,
    },
  ];
}

/** Real prose: the sections of the installed packages' READMEs. */
function sections(): string[] {
  const readmes = readdirSync("node_modules", { recursive: true, encoding: "utf8" }).filter((path) =>
    /readme\.md$/i.test(path),
  );
  return readmes
    .sort()
    .flatMap((path) =>
      readFileSync(join("node_modules", path), "utf8")
        .replaceAll("\0", "")
        .split(/^(?=## )/m),
    )
    .filter((section) => section.length > 200);
}

const QUESTIONS = [
  "How do I install this and what are the options?",
  "Which pages explain streams and error handling?",
  "What is the license?",
  "Summarise how to configure a plugin with TypeScript",
];

export async function benchContext(): Promise<Row[]> {
  const model = await pacedModel({ firstTokenMs: 300, tokens: 1, tokenMs: 0 });
  const server = await startCoterie(model.env);
  try {
    const { owner } = server;
    const driveId = await newDrive(owner);
    const texts = sections();
    for (let folder = 0; folder < 100; folder++) {
      const { id: parentId } = await owner.api("POST /api/pages", {
        driveId,
        title: `Part ${folder}`,
        type: "FOLDER",
      });
      await times(99, (n) => {
        const content = texts[(folder * 99 + n) % texts.length] ?? "";
        return newDocument(owner, driveId, content, {
          parentId,
          title: content.match(/\w[^\n]{0,60}/)?.[0].toWellFormed(),
        });
      });
    }
    await owner.api("GET /api/search", { q: "install" });
    const ask = await newChat(owner, driveId);
    const [ours, alone]: [number[], number[]] = [[], []];
    for (let n = 0; n < 24; n++) {
      // The drive has always just changed, so nothing can be served from a cache.
      await newDocument(owner, driveId, texts[n], { title: `New ${n}` });
      ours.push(await firstTokenMs(() => ask(QUESTIONS[n % QUESTIONS.length]), 1));
      alone.push(await firstTokenMs(() => fetch(`${model.url}/messages`, { method: "POST", body: "{}" }), 1));
    }
    const [median, peer] = [percentile(ours, 0.5), percentile(alone, 0.5)];
    return [
      {
        measure: "First token in a 10,000-page drive, median ms",
        ours: median,
        peer,
        peerName: "the model alone",
        target: "1.1 or less",
        met: median <= peer * 1.1,
      },
    ];
  } finally {
    await server.stop();
    model.stop();
  }
}

export async function benchHeap(): Promise<Row[]> {
  const model = await pacedModel({ firstTokenMs: 0, tokens: 50, tokenMs: 0 });
  const server = await startCoterie(model.env);
  try {
    const driveId = await newDrive(server.owner);
    await newDocument(server.owner, driveId, sections()[0]);
    const chats = await times(10, () => newChat(server.owner, driveId));
    const heapAfter = async (turns: number): Promise<number> => {
      for (let done = 0; done < turns; done += chats.length)
        await Promise.all(chats.map((ask) => firstTokenMs(ask, 50)));
      return (await server.heapBytes()) / 1e6;
    };
    const [warm, later] = [await heapAfter(300), await heapAfter(1000)];
    return [
      {
        measure: "Heap after 1,000 more turns, MB",
        ours: later,
        peer: warm,
        peerName: "after 300 turns",
        target: "under 1.1",
        met: later < warm * 1.1,
      },
    ];
  } finally {
    await server.stop();
    model.stop();
  }
}
