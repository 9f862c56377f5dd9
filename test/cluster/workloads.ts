/** People who keep working through faults. Each workload says how far it has got, and checks itself at the end. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Turn } from "../../src/shared/conversations.ts";
import { persistently } from "../../src/shared/studies/participant.ts";
import { applyEvent, isOpen } from "../../src/shared/turns.ts";
import { listen, newAgent } from "../support/chat.ts";
import { via } from "../support/cluster.ts";
import { openCrowd } from "../support/crowd.ts";
import { call, type Step } from "../support/model.ts";
import { keyOf, newDocument, newDrive, type Person, textOf } from "../support/people.ts";
import { openDocument } from "../support/sync.ts";

export interface Workload {
  progress(): number;
  /** Waits for what was begun before `signal` aborted, checks it, and gives its counts. */
  finish(): Promise<Record<string, number>>;
}

async function until(signal: AbortSignal, step: (round: number) => Promise<unknown>) {
  for (let round = 0; !signal.aborted; round++) await step(round);
}

/**
 * A stock client sends again whatever the server lacks, which would hide a loss. So the witnesses can only read,
 * and some writers leave for good when their connection breaks.
 */
export async function editors(owner: Person, nodeUrls: string[], signal: AbortSignal): Promise<Workload> {
  const { pageId } = await newDocument(owner, await newDrive(owner));
  const own = await newDocument(owner, await newDrive(owner));
  const reader = await keyOf(owner, ["read"]);
  const open = (person: typeof reader | Person, id: string) =>
    Promise.all([1, 2, 3].map(() => openDocument(person, id)));
  const [stayers, witnesses] = [await open(owner, pageId), await open(reader, own.pageId)];
  const typed: string[] = [];
  const type = async ({ text }: (typeof stayers)[number], mark: string) => {
    text.insert(text.length, `${mark}${" ".repeat(40)}`);
    await sleep(100);
  };
  const staying = stayers.map((stayer, index) =>
    until(signal, (round) => type(stayer, typed[typed.push(`<${index}.${round}>`) - 1] ?? "")),
  );
  const leaving = [0, 1].map((index) =>
    until(signal, async (round) => {
      const writer = await openDocument(owner, own.pageId).catch(() => undefined);
      if (!writer) return;
      writer.provider.on("connection-close", () => {
        writer.provider.shouldConnect = false;
      });
      for (let count = 0; count < 100 && writer.provider.wsconnected && !signal.aborted; count++)
        await type(writer, `<${index}.${round}.${count}>`);
      writer.provider.destroy();
      writer.doc.destroy();
    }),
  );
  const marks = (text = "") => text.match(/<[\d.]+>/g) ?? [];
  return {
    progress: () => Math.min(...witnesses.map(({ text }) => text.length)),
    async finish() {
      await Promise.all([...staying, ...leaving]);
      for (const [id, clients] of [
        [pageId, stayers],
        [own.pageId, witnesses],
      ] as const) {
        const replicas = async () => {
          const stored = await Promise.all(nodeUrls.map((url) => textOf(via({ url }, owner), id)));
          return new Set([...stored, ...clients.map(({ read }) => read())]).size;
        };
        await expect.poll(replicas, { timeout: 60_000, interval: 250 }).toBe(1);
      }
      expect(marks(await textOf(owner, pageId)).toSorted()).toEqual(typed.toSorted());
      return { edits: typed.length + marks(witnesses[0]?.read()).length };
    },
  };
}

const ANSWER = "The page has been made, and here are enough words to take some time.";

/** Makes one page for each request in a chat, and streams slowly enough for faults to land inside a turn. */
export const script: Step = ({ tools, messages, question }) => {
  const title = question
    .match(/Make (page-[\d-]+)/g)
    ?.at(-1)
    ?.slice("Make ".length);
  return tools.includes("create_page") && title && messages.at(-1)?.role === "user"
    ? call("create_page", { title })
    : { text: ANSWER, holdMidway: sleep(600) };
};

export async function chats(owner: Person, signal: AbortSignal): Promise<Workload> {
  const driveId = await newDrive(owner);
  const pageId = await newAgent(owner, driveId, { enabledTools: ["create_page"] });
  const done = new AbortController();
  const watchers = [0, 1].map(() => {
    const watcher = { turns: [] as Turn[], lastEventId: "0" };
    void until(done.signal, async () => {
      const init = { headers: { "last-event-id": watcher.lastEventId }, signal: done.signal };
      const response = await owner.api
        .fetch("GET /api/pages/{pageId}/events", { pageId }, init)
        .catch(() => {});
      if (!response) return sleep(100);
      await listen(response, (event) => {
        watcher.turns = applyEvent(watcher.turns, event);
        watcher.lastEventId = event.id;
      }).ended;
    });
    return watcher;
  });
  const sent: string[] = [];
  const asking = watchers.map((watcher, index) =>
    until(signal, async (round) => {
      const id = `page-${index}-${round}`;
      sent.push(id);
      const message = { pageId, id, content: `Make ${id}` };
      const response = await persistently(() =>
        owner.api.fetch("POST /api/pages/{pageId}/messages", message),
      );
      await response.body?.cancel().catch(() => {});
      const state = () => watcher.turns.find(({ question }) => question.id === id)?.state ?? "queued";
      while (isOpen(state()) && !done.signal.aborted) await sleep(50);
    }),
  );
  async function all<T>(page: (cursor?: string) => Promise<{ items: T[]; nextCursor: string | null }>) {
    const pages = [await page()];
    while (pages[0]?.nextCursor) pages.unshift(await page(pages[0].nextCursor));
    return pages.flatMap(({ items }) => items);
  }
  return {
    progress: () => watchers[0]?.turns.filter(({ state }) => state === "completed").length ?? 0,
    async finish() {
      await Promise.race([Promise.all(asking), sleep(60_000, undefined, { ref: false })]);
      const turns = await all((cursor) => owner.api("GET /api/pages/{pageId}/turns", { pageId, cursor }));
      // What streams just before a crash is provisional; messages, tools and outcomes are not.
      const lasting = (list: Turn[]) =>
        list.map((turn) =>
          turn.state === "completed"
            ? turn
            : { ...turn, parts: turn.parts.filter(({ type }) => type !== "text") },
        );
      for (const watcher of watchers) await expect.poll(() => lasting(watcher.turns)).toEqual(lasting(turns));
      done.abort();
      expect(turns.map(({ question }) => question.id).toSorted()).toEqual(sent.toSorted());
      expect(turns.filter(({ state }) => isOpen(state))).toEqual([]);
      const completed = turns.filter(({ state }) => state === "completed");
      expect(
        completed.filter(({ answer, changes }) => answer?.content !== ANSWER || changes.length !== 1),
      ).toEqual([]);
      const pages = await all((cursor) => owner.api("GET /api/drives/{driveId}/pages", { driveId, cursor }));
      const made = pages.filter(({ id }) => id !== pageId).map(({ title }) => title);
      const told = turns.flatMap(({ changes, question }) => changes.map(() => question.id));
      expect(made.toSorted()).toEqual([...new Set(told)].toSorted());
      return { turns: turns.length, turnsFailedVisibly: turns.length - completed.length };
    },
  };
}

export async function study(owner: Person, signal: AbortSignal): Promise<Workload> {
  const crowd = await openCrowd(owner, 3600);
  let trios = 0;
  const arriving = until(signal, async () => {
    await Promise.all([crowd.arrive(), crowd.arrive(), crowd.arrive()]);
    trios++;
  });
  return {
    progress: () => trios,
    async finish() {
      await arriving;
      const { faults, groups, messages } = await crowd.report();
      expect(Object.entries(faults).filter(([, count]) => count > 0)).toEqual([]);
      expect(groups).toBe(trios);
      return { groups, studyMessages: messages };
    },
  };
}
