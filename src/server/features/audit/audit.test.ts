import { parse } from "csv-parse/sync";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { ROWS } from "../../../../test/access/rows.ts";
import { makeWorld, SECRET } from "../../../../test/access/world.ts";
import { newAgent, send } from "../../../../test/support/chat.ts";
import { call, gate } from "../../../../test/support/model.ts";
import {
  type Caller,
  caller,
  invite,
  keyOf,
  newDocument,
  newDrive,
  PASSWORD,
} from "../../../../test/support/people.ts";
import type { Input } from "../../../shared/client.ts";
import { KEY_SCOPES } from "../../access/actor.ts";
import { operations } from "../../api.ts";
import { markStale } from "../../platform/stale.ts";
import { isTool } from "../operation.ts";
import { record } from "./record.ts";

const world = await makeWorld();
const { owner, people, server, model, workspaceId } = world;

const read = async (filters: Input<"GET /api/audit"> = {}) =>
  (await owner.api("GET /api/audit", filters)).items;
const exported = async (filters = {}) => (await owner.api.fetch("GET /api/audit/export", filters)).text();

/** The entries that `work` leaves, oldest first, as the owner reads them. */
async function logged(work: () => Promise<unknown>) {
  const [last] = await read({ limit: 1 });
  await work();
  return read({ order: "oldest", cursor: String(last.id) });
}
const sentences = async (work: () => Promise<unknown>) => (await logged(work)).map(({ summary }) => summary);

const ACTIONS = {
  sign_in: ["sign_in.succeeded"],
  use_link: ["member.joined", "sign_in.succeeded"],
  create_key: ["key.created"],
  revoke_key: ["key.revoked"],
  set_member_role: ["member.role_changed"],
  remove_member: ["member.removed"],
  create_reset_link: ["member.reset_issued"],
  create_invitation: ["member.invited"],
  revoke_invitation: ["member.uninvited"],
  set_panel_access: ["member.panel_limited"],
  create_drive: ["sharing.drive_created"],
  delete_drive: ["sharing.drive_deleted"],
  set_drive_member: ["sharing.granted"],
  set_page_access: ["sharing.restricted"],
  connect_provider: ["settings.provider_connected"],
  disconnect_provider: ["settings.provider_disconnected"],
  set_server_model: ["settings.model_set"],
  set_library_model: ["settings.model_set"],
};

test.each(Object.entries(ACTIONS))("%s is recorded", async (name, actions) => {
  const [need, , makeInput = () => ({})] = ROWS[name];
  const route = operations.find((each) => each.name === name)?.route;
  const input = await makeInput(world);
  const who = need === "workspaceAdmin" ? owner : people.admin;
  const entries = await logged(() => who.api(route as never, input as never));
  expect(entries.map(({ action }) => action)).toEqual(actions);
  for (const { summary } of entries) expect(summary).not.toMatch(/undefined|null|Someone| {2}| \./);
});

async function overMcp(key: Caller, name: string, input: unknown) {
  const response = await fetch(`${server.url}/mcp`, {
    method: "POST",
    headers: {
      ...key.headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: input },
    }),
  });
  expect((await response.json()).result).not.toHaveProperty("isError");
}

const writingTools = operations
  .filter(isTool)
  .filter(({ effect, group }) => effect !== "read" && group !== "agents");

test.each(writingTools.map(({ name }) => name))("%s over MCP is recorded with its key", async (name) => {
  const key = await keyOf(people.admin, [...KEY_SCOPES]);
  const input = await ROWS[name][2]?.(world);
  const entries = await logged(() => overMcp(key, name, input));
  expect(entries.length).toBeGreaterThan(0);
  for (const entry of entries)
    expect(entry).toMatchObject({ via: "mcp", keyId: key.id, user: { id: people.admin.id } });
});

test("an agent's write names who asked, the agent, the run and the page; a person's is not recorded", async () => {
  const driveId = await newDrive(owner, "Plans");
  const { pageId, version } = await newDocument(owner, driveId, "one");
  const agentId = await newAgent(owner, driveId, { title: "Scribe" });
  const edit = { pageId, content: "two", baseVersion: version };
  expect(await logged(() => owner.api("PATCH /api/pages/{pageId}", edit))).toEqual([]);

  model.script(
    call("read_page", { pageId }),
    call("update_page", { pageId, content: "Private words" }),
    "Done.",
  );
  const { runId } = await (await send(owner, agentId)).next("done");
  expect(await read({ runId })).toMatchObject([
    { user: { id: owner.id }, agent: { id: agentId }, page: { id: pageId }, drive: { id: driveId } },
  ]);
  expect((await read({ pageId }))[0].summary).toBe("The agent “Scribe”, asked by Owner, edited “Notes”.");
  expect(await exported()).not.toContain("Private words");
});

test("a consulted agent's write is its own, in the run that asked it", async () => {
  const driveId = await newDrive(owner);
  const [first, agentId] = [await newAgent(owner, driveId), await newAgent(owner, driveId)];
  model.script(
    call("ask_agent", { agentId, question: "Go." }),
    call("create_page", { title: "New" }),
    "Made.",
    "Done.",
  );
  const { runId } = await (await send(owner, first)).next("done");
  expect(await read({ runId })).toMatchObject([{ action: "agent.created", agent: { id: agentId } }]);
});

test("a write that waits on a disclosure card is recorded once, after the approval", async () => {
  const [closed, open] = [await newDrive(owner, "Closed"), await newDrive(owner, "Open")];
  await owner.api("PATCH /api/drives/{driveId}", { driveId: open, everyoneRole: "viewer" });
  const { pageId } = await newDocument(owner, closed, "text");
  const agentId = await newAgent(owner, closed);
  model.script(
    call("read_page", { pageId }),
    call("create_page", { driveId: open, title: "Digest" }),
    "Done.",
  );
  expect(
    await sentences(async () => {
      const turn = await send(owner, agentId);
      await turn.answer(true);
      await turn.next("done");
    }),
  ).toEqual([
    "Owner let an agent write in “Open” after it had read pages with fewer readers.",
    "The agent “Assistant”, asked by Owner, created “Digest”.",
  ]);
});

test("a move is recorded when it changes who can open the page, alone or in bulk", async () => {
  const [driveId, other] = [await newDrive(owner, "Here"), await newDrive(owner, "There")];
  const folder = await owner.api("POST /api/pages", { driveId, title: "Folder", type: "FOLDER" });
  const { pageId } = await newDocument(owner, driveId);
  const file = await owner.api(
    "PUT /api/drives/{driveId}/files/{path}",
    { driveId, path: "a.txt" },
    { body: "a" },
  );
  const moveFiles = operations.find(({ name }) => name === "move_files")?.route;
  expect(
    await sentences(async () => {
      await owner.api("PATCH /api/pages/{pageId}", { pageId, parentId: folder.id });
      await owner.api("PATCH /api/pages/{pageId}", { pageId, driveId: other, parentId: null });
      await owner.api("PUT /api/pages/{pageId}/access", { pageId: folder.id, restricted: true });
      await owner.api(moveFiles as never, { fileIds: [file.id], parentId: folder.id } as never);
    }),
  ).toEqual([
    "Owner moved “Notes” from “Here” to “There”, whose access it now has.",
    "Owner restricted “Folder” to Owner (admin).",
    "Owner moved “a.txt” from “Here” to “Folder”, whose access it now has.",
  ]);
});

test("public media that is trashed in bulk stops being public, and stays so when restored", async () => {
  const driveId = await newDrive(owner);
  const file = await owner.api(
    "PUT /api/drives/{driveId}/files/{path}",
    { driveId, path: "a.txt" },
    { body: "a" },
  );
  const trashFiles = operations.find(({ name }) => name === "trash_files")?.route;
  expect(
    await sentences(async () => {
      const { url } = await owner.api("PUT /api/pages/{pageId}/media", { pageId: file.id, public: true });
      await owner.api(trashFiles as never, { fileIds: [file.id] } as never);
      await owner.api("POST /api/pages/{pageId}/restore", { pageId: file.id });
      expect((await fetch(url ?? "")).status).toBe(404);
    }),
  ).toEqual([
    "Owner made version 1 of “a.txt” public.",
    "Owner ended public access to “a.txt”, which went to the trash.",
  ]);
});

test("a removed admin's drive is seen to pass to its heir", async () => {
  const leaver = await invite(owner, "Leaver");
  const driveId = await newDrive(leaver, "Left");
  await leaver.api("PUT /api/drives/{driveId}/members/{userId}", {
    driveId,
    userId: owner.id,
    role: "viewer",
  });
  expect(
    await sentences(() =>
      owner.api("DELETE /api/workspace/{workspaceId}/members/{userId}", { workspaceId, userId: leaver.id }),
    ),
  ).toEqual([
    "Owner removed Leaver from the workspace.",
    "Owner became the admin of “Left” when its last admin was removed.",
  ]);
});

test("names follow the reader's present rights, in the list and in the export", async () => {
  const { admin } = people;
  const driveId = await newDrive(admin, "Merger");
  const { pageId } = await newDocument(admin, driveId, "", { title: "Layoffs" });
  await admin.api("PUT /api/pages/{pageId}/access", { pageId, restricted: true });
  const seen = async () => JSON.stringify(await read({ limit: 1000 })) + (await exported());
  expect(await seen()).not.toMatch(new RegExp(`Merger|Layoffs|${SECRET}`));
  expect((await read({ pageId }))[0].summary).toBe(
    "Admin restricted a page that you cannot open to Admin (admin).",
  );

  await admin.api("PUT /api/drives/{driveId}/members/{userId}", { driveId, userId: owner.id, role: "admin" });
  expect(await seen()).toContain("Merger");
  expect(await seen()).not.toContain("Layoffs");
  await admin.api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId: owner.id });
  expect(await seen()).not.toContain("Merger");
});

test("no key, link or password is stored, even one typed as an address", async () => {
  const { key } = await keyOf(owner, ["read"]);
  const { token } = await world.invitation();
  const signIn = (email: string) =>
    expect(
      caller(server.url, {}).api("POST /api/auth/sign-in/email", { email, password: "a wrong guess" }),
    ).rejects.toThrow();
  expect(await sentences(() => Promise.all([signIn(owner.email), signIn("my@pass.word")]))).toEqual([
    "A sign-in as Owner with a password from 127.0.0.1 was refused: the password was wrong.",
  ]);
  const stored = JSON.stringify(await server.services.db.selectFrom("audit").selectAll().execute());
  for (const secret of [key, token, PASSWORD, "a wrong guess", "my@pass.word", "scripted", SECRET])
    expect(stored).not.toContain(secret);
});

test("a refused change leaves no entry, and an entry cannot be changed", async () => {
  const { pageId } = await world.document();
  const restrict = { pageId, restricted: true, grants: [{ userId: "nobody", role: "viewer" as const }] };
  expect(
    await logged(() =>
      expect(people.admin.api("PUT /api/pages/{pageId}/access", restrict)).rejects.toThrow(),
    ),
  ).toEqual([]);
  const { db } = server.services;
  await expect(db.updateTable("audit").set({ userId: null }).execute()).rejects.toThrow("cannot be changed");
  await expect(db.deleteFrom("audit").execute()).rejects.toThrow("cannot be changed");
});

test("a reader who polls misses nothing while changes commit together", async () => {
  const [{ id: start }] = await read({ limit: 1 });
  const [held, written] = [gate(), gate()];
  const slow = server.services.db.transaction().execute(async (trx) => {
    await record(trx, { userId: owner.id }, { action: "sign_in.ended" });
    written.open();
    await held.opened;
  });
  await written.opened;
  const others = Array.from({ length: 6 }, () => keyOf(owner, ["read"]));
  const seen: number[] = [];
  const polling = expect
    .poll(async () => {
      const page = await read({ order: "oldest", cursor: String(seen.at(-1) ?? start), limit: 2 });
      held.open();
      return seen.push(...page.map(({ id }) => id));
    })
    .toBe(7);
  // SQLite has one connection, so nothing is read until the first transaction ends.
  if (!server.services.settings.databaseUrl) held.open();
  await Promise.all([slow, polling, ...others]);
  expect(seen).toEqual([1, 2, 3, 4, 5, 6, 7].map((step) => start + step));
});

// SQLite runs one transaction at a time, so it has no such order to get wrong.
test.runIf(server.services.settings.databaseUrl)(
  "an agent's edit waits for its page before it locks the log",
  async () => {
    const { db } = server.services;
    const { pageId, version } = await newDocument(owner, await newDrive(owner), "one");
    const key = await keyOf(owner, ["read", "write"]);
    const waiting = sql`select 1 from pg_stat_activity where datname = current_database()
    and wait_event_type = 'Lock' and query like 'insert into "stale"%'`;
    const [edit] = await db.transaction().execute(async (trx) => {
      await markStale(trx, [pageId]);
      const edit = overMcp(key, "update_page", { pageId, content: "two", baseVersion: version });
      await expect.poll(async () => (await waiting.execute(db)).rows).not.toEqual([]);
      await record(trx, { userId: owner.id }, { action: "sign_in.ended" });
      return [edit];
    });
    await edit;
    expect((await read({ limit: 2 })).map(({ action }) => action)).toEqual(["agent.edited", "sign_in.ended"]);
  },
);

test("filters narrow the list, and bad ones are refused", async () => {
  const all = await read({ limit: 1000 });
  const { at } = all[20];
  const filtered = await read({
    topic: "key",
    userId: people.admin.id,
    until: at,
    since: "2020-01-01",
    limit: 1000,
  });
  expect(filtered.length).toBeGreaterThan(0);
  expect(filtered).toEqual(
    all.filter((each) => each.action.startsWith("key.") && each.user?.id === people.admin.id && each.at < at),
  );
  for (const bad of [{ cursor: "x" }, { since: "yesterday" }, { topic: "all" }])
    await expect(read(bad as never)).rejects.toMatchObject({ status: 400 });
});

test("the export holds every entry across batches, and a spreadsheet reads names as text", async () => {
  const member = await invite(owner, '=HYPERLINK("x"),1');
  await server.services.db
    .transaction()
    .execute((trx) => record(trx, { userId: member.id }, ...Array(1200).fill({ action: "sign_in.ended" })));
  const rows = parse(await exported({ userId: member.id, action: "sign_in.ended" }), { columns: true });
  expect(new Set(rows.map(({ id }) => id)).size).toBe(1200);
  expect(rows[0]).toMatchObject({ summary: `'=HYPERLINK("x"),1 signed out.`, user: member.email });
});
