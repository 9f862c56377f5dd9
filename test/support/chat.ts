import { expect, onTestFinished } from "vitest";
import type { AgentConfig } from "../../src/shared/agents.ts";
import type { ConversationEvent, EventData, EventName, NewMessage } from "../../src/shared/conversations.ts";
import type { Caller } from "./people.ts";

/** Collects a stream's events as they come, until it ends, `close` is called or the test is over. */
export function listen(response: Response, onEvent = (_: ConversationEvent & { id: string }) => {}) {
  const events: (ConversationEvent & { id: string })[] = [];
  const stop = new AbortController();
  let rest = "";
  const collect = new WritableStream<string>({
    write(chunk) {
      const blocks = (rest + chunk).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        const [, id = "", name, data] = /^(?:id: (.*)\n)?event: (.*)\ndata: (.*)$/s.exec(block) ?? [];
        if (!data) continue;
        const event = { id, name, data: JSON.parse(data) } as (typeof events)[number];
        events.push(event);
        onEvent(event);
      }
    },
  });
  const ended = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(collect, { signal: stop.signal })
    .catch(() => {});
  onTestFinished(() => stop.abort());
  const all = <N extends EventName>(name: N) =>
    events.filter((event) => event.name === name).map((event) => event.data as EventData<N>);
  return {
    events,
    ended,
    all,
    text: () => all("token").reduce((text, token) => text + token.text, ""),
    close: () => stop.abort(),
    /** Waits for the event of this name with this number, from 1. */
    async next<N extends EventName>(name: N, number = 1) {
      await expect.poll(() => all(name).length, { interval: 5 }).toBeGreaterThanOrEqual(number);
      return all(name)[number - 1] as EventData<N>;
    },
  };
}

export async function newAgent(
  person: Caller,
  driveId: string,
  {
    title = "Assistant",
    parentId,
    ...config
  }: { title?: string; parentId?: string } & Partial<AgentConfig> = {},
) {
  const { id } = await person.api("POST /api/pages", { driveId, title, parentId, type: "AI_CHAT" });
  if (Object.keys(config).length > 0)
    await person.api("PATCH /api/pages/{pageId}/agent-config", { pageId: id, ...(config as object) });
  return id;
}

/** Sends a message, and gives its turn's stream once the message is stored. */
export async function send(
  person: Caller,
  pageId: string,
  content = "Go on.",
  more: Partial<NewMessage> = {},
) {
  return follow(
    person,
    await person.api.fetch("POST /api/pages/{pageId}/messages", { pageId, content, ...more }),
  );
}

export async function follow(person: Caller, response: Response) {
  const stream = listen(response);
  const { runId } = await stream.next("message");
  return {
    ...stream,
    runId,
    /** Waits for the turn's card with this number, answers it, and gives it. */
    async answer(approve: boolean, number = 1) {
      const card = await stream.next("confirm", number);
      await person.api("POST /api/runs/{runId}/confirm", { runId, confirmId: card.confirmId, approve });
      return card;
    },
  };
}

/** Sends a message and waits for its turn to end. */
export async function ask(...args: Parameters<typeof send>) {
  const turn = await send(...args);
  return { ...turn, done: await turn.next("done") };
}

export const watch = async (person: Caller, pageId: string, lastEventId?: string) =>
  listen(
    await person.api.fetch(
      "GET /api/pages/{pageId}/events",
      { pageId },
      { headers: lastEventId ? { "last-event-id": lastEventId } : {} },
    ),
  );

export const turnsOf = async (person: Caller, pageId: string) =>
  (await person.api("GET /api/pages/{pageId}/turns", { pageId })).items;
