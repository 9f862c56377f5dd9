import { beforeEach } from "vitest";
import type { Input } from "../../src/shared/client.ts";
import { follow } from "./chat.ts";
import { picture } from "./indexing.ts";
import type { ModelRequest, Reply, Step, scriptedModel } from "./model.ts";
import type { Caller, Person } from "./people.ts";

export const CHATS = "/api/workspace/{workspaceId}/agent/conversations";
export const CHAT = `${CHATS}/{conversationId}` as const;
export type Place = { workspaceId: string; conversationId: string };

/** Readies a bucket for the agent. Call it again after a restart. */
export async function switchOn(admin: Caller, driveId: string) {
  await admin.api("PATCH /api/drives/{driveId}", { driveId, intelligence: true, agentEnabled: true });
  // The first search starts a thread, which on a busy machine takes longer than a test waits for an event.
  await admin.api("GET /api/buckets/{bucketId}/files", { bucketId: driveId, query: "first" });
  return driveId;
}

export async function newChat(
  { api, workspaceId }: Person,
  bucketId: string,
  title?: string,
): Promise<Place> {
  return { workspaceId, conversationId: (await api(`POST ${CHATS}`, { workspaceId, bucketId, title })).id };
}

type More = Partial<Input<`POST ${typeof CHAT}/messages`>>;

export const tell = async (person: Caller, chat: Place, content: string, more: More = {}) =>
  follow(person, await person.api.fetch(`POST ${CHAT}/messages`, { ...chat, content, ...more }));

/** Sends a message and waits for its turn to end. */
export async function exchange(...args: Parameters<typeof tell>) {
  const turn = await tell(...args);
  return { ...turn, done: await turn.next("done") };
}

export async function imageForm(
  conversationId: string,
  name = "sketch.png",
  bytes?: Uint8Array<ArrayBuffer>,
) {
  const form = new FormData();
  form.set("conversationId", conversationId);
  form.set("file", new File([bytes ?? new Uint8Array(await picture().png().toBuffer())], name));
  return form;
}

export const attach = async (person: Caller, chat: Place, name?: string, bytes?: Uint8Array<ArrayBuffer>) =>
  person.api(
    "POST /api/workspace/{workspaceId}/agent/attachments",
    { workspaceId: chat.workspaceId },
    { body: await imageForm(chat.conversationId, name, bytes) },
  );

/** A step that is given the id of the page that the script has created. */
export const onPage =
  (step: (pageId: string, request: ModelRequest) => Reply): Step =>
  (request) =>
    step(request.results.findLast((result) => result.type === "DOCUMENT").id, request);

/** The blocks that the builder's latest note finds fault with. */
export const faultsIn = ({ question }: ModelRequest): { blockId: string; problem: string }[] =>
  question.match(/^\{"?.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [];

/** A script for the panel's agent alone: naming a conversation and describing an image take no step of it. */
export function panelScript(model: Awaited<ReturnType<typeof scriptedModel>>) {
  let steps: Step[] = [];
  let fallback: Step = "Done.";
  beforeEach(() => {
    [steps, fallback] = [[], "Done."];
    model.otherwise((request) => {
      if (request.system.includes("short title")) return '**"A good name."**';
      if (request.tools.length === 0) return JSON.stringify({ description: "Coloured clouds.", tags: [] });
      const step = steps.shift() ?? fallback;
      return typeof step === "function" ? step(request) : step;
    });
  });
  return {
    script: (...more: Step[]) => void steps.push(...more),
    otherwise(step: Step) {
      fallback = step;
    },
    requests: () => model.requests.filter(({ tools }) => tools.length > 0),
  };
}
