import { describe, expect, test } from "vitest";
import { KEY_SCOPES, type KeyScope } from "../../src/server/access/actor.ts";
import { operations } from "../../src/server/api.ts";
import { isTool, type Operation } from "../../src/server/features/operation.ts";
import { ApiError } from "../../src/shared/client.ts";
import { newAgent, send } from "../support/chat.ts";
import { call } from "../support/model.ts";
import { type Caller, caller, invite, keyOf } from "../support/people.ts";
import { type Keys, type Need, ROWS } from "./rows.ts";
import { makeWorld, SECRET } from "./world.ts";

const world = await makeWorld();
const { owner, people, workspaceId, driveId } = world;
const removed = await invite(owner, "Removed");
await people.admin.api("PUT /api/drives/{driveId}/members/{userId}", {
  driveId,
  userId: removed.id,
  role: "admin",
});
const removedKey = await keyOf(removed, [...KEY_SCOPES]);
await owner.api("DELETE /api/workspace/{workspaceId}/members/{userId}", { workspaceId, userId: removed.id });

interface Kind {
  name: string;
  /** Empty for a caller whom the server does not know. */
  meets: Need[];
  scopes?: KeyScope[];
  caller(): Caller | Promise<Caller>;
}

const VIEWER: Need[] = ["member", "viewer"];
const EDITOR: Need[] = [...VIEWER, "editor"];
const ADMIN: Need[] = [...EDITOR, "admin", "maker", "asker"];
const person = (name: string, { id }: { id: string }, meets: Need[]): Kind => ({
  name,
  meets,
  caller: () => world.session(id),
});
async function key(name: string, who: typeof owner, meets: Need[], scopes: KeyScope[]): Promise<Kind> {
  const made = await keyOf(who, scopes);
  return { name: `${name}'s key with ${scopes.join(", ")}`, meets, scopes, caller: () => made };
}

const KINDS: Kind[] = [
  { name: "a stranger", meets: [], caller: () => caller(owner.url, {}) },
  { name: "a removed member", meets: [], caller: () => removed },
  { name: "a removed member's key", meets: [], caller: () => removedKey },
  person("a member outside the drive", people.outsider, ["member"]),
  person("a workspace admin outside the drive", owner, ["member", "workspaceAdmin"]),
  person("a viewer", people.viewer, VIEWER),
  person("an editor", people.editor, EDITOR),
  person("the drive's admin", people.admin, ADMIN),
  await key("a workspace admin", owner, ["member", "workspaceAdmin"], [...KEY_SCOPES]),
  await key("a viewer", people.viewer, VIEWER, [...KEY_SCOPES]),
  await key("the drive's admin", people.admin, ADMIN, [...KEY_SCOPES]),
  ...(await Promise.all(KEY_SCOPES.map((scope) => key("the drive's admin", people.admin, ADMIN, [scope])))),
];

function expected({ meets, scopes }: Kind, need: Need, keys: Keys): "done" | number {
  if (need === "anyone") return "done";
  if (meets.length === 0 || need === "participant") return 401;
  if (scopes && (keys === "session" || !keys.every((scope) => scopes.includes(scope)))) return 403;
  if (meets.includes(need)) return "done";
  return need === "workspaceAdmin" || (need !== "maker" && meets.includes("viewer")) ? 403 : 404;
}

async function attempt(
  kind: Kind,
  { route }: Operation,
  { bytes, headers, ...input }: { bytes?: BodyInit; headers?: HeadersInit },
) {
  try {
    const response = await (await kind.caller()).api.fetch(route as never, input as never, {
      body: bytes,
      headers,
    });
    const endless = route.endsWith("/events");
    if (endless) await response.body?.cancel();
    return { outcome: "done", text: endless ? "" : await response.text() };
  } catch (error) {
    if (error instanceof ApiError) return { outcome: error.status, text: error.message };
    throw error;
  }
}

test("every operation has a row", () => {
  expect(Object.keys(ROWS).sort()).toEqual(operations.map(({ name }) => name).sort());
});

describe("over HTTP", () => {
  test.each(operations.map((operation) => [operation.name, operation] as const))(
    "%s",
    async (name, operation) => {
      const [need, keys, makeInput = () => ({})] = ROWS[name];
      const outcomes: Record<string, unknown> = {};
      let input: object | undefined;
      for (const kind of need === "anyone" ? KINDS.slice(0, 1) : KINDS) {
        input ??= await makeInput(world);
        const { outcome, text } = await attempt(kind, operation, input);
        outcomes[kind.name] = outcome;
        const mayRead = kind.meets.includes("viewer");
        if (!mayRead) expect(text, kind.name).not.toContain(SECRET);
        if (outcome === "done" && operation.effect !== "read") input = undefined;
      }
      const kinds = KINDS.filter((kind) => kind.name in outcomes);
      expect(outcomes).toEqual(
        Object.fromEntries(kinds.map((kind) => [kind.name, expected(kind, need, keys)])),
      );
    },
  );
});

/** The asker's role decides what is open, and the agent's role which tools it has. */
describe("through an agent", () => {
  const HAS_TOOL = {
    PARTNER: () => true,
    PLANNER: (name: string) => ROWS[name][1].includes("read"),
    WRITER: (name: string) => !name.includes("agent"),
  };
  const askers = { admin: ADMIN, editor: EDITOR, viewer: VIEWER, outsider: ["member"] };
  const { model } = world;

  /** Has a private agent make one call, approves its cards, and gives the result that its model was sent. */
  async function outcomeOf(asker: Caller, role: string, name: string, input: { pageId?: string }) {
    const home = (await asker.api("GET /api/drives")).items.find(({ personal }) => personal)?.id ?? "";
    const pageId = await newAgent(asker, home, { role: role as never });
    let result = "";
    model.script(...(input.pageId ? [call("read_page", { pageId: input.pageId })] : []), call(name, input));
    model.otherwise(({ messages }) => {
      result = messages.findLast((message) => message.role === "tool")?.text ?? result;
      return "Done.";
    });
    const turn = await send(asker, pageId);
    for (let cards = 1; ; cards++) {
      await expect
        .poll(() => turn.all("done").length > 0 || turn.all("confirm").length >= cards, { interval: 5 })
        .toBe(true);
      if (turn.all("done").length > 0) return JSON.parse(result).error?.code ?? "done";
      await turn.answer(true, cards);
    }
  }

  test.each(operations.filter(isTool).map(({ name }) => name))("%s", async (name) => {
    const [need, , makeInput = () => ({})] = ROWS[name];
    const cases = [
      ...Object.keys(askers).map((asker) => [asker, "PARTNER"]),
      ["admin", "PLANNER"],
      ["admin", "WRITER"],
    ];
    for (const [asker, role] of cases) {
      const meets = askers[asker];
      const input = await makeInput(world);
      model.requests.length = 0;
      const outcome = await outcomeOf(await world.session(people[asker].id), role, name, input);
      if (!HAS_TOOL[role](name)) expect(outcome, role).toBe("forbidden");
      else expect(outcome === "done", `${asker}: ${outcome}`).toBe(meets.includes(need));
      if (!meets.includes("viewer"))
        expect(model.requests.map(({ raw }) => raw).join()).not.toContain(SECRET);
    }
  });
});
