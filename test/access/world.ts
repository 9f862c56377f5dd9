import { beforeEach } from "vitest";
import { startSession } from "../../src/server/access/credentials.ts";
import { addMember } from "../../src/server/features/accounts/members.ts";
import { SETUP } from "../../src/server/features/models/connections.ts";
import { newId } from "../../src/server/platform/ids.ts";
import { ask, send } from "../support/chat.ts";
import { indexed, picture } from "../support/indexing.ts";
import { call, scriptedModel } from "../support/model.ts";
import { newChat, switchOn } from "../support/panel.ts";
import { caller, invite, newDocument, newDrive } from "../support/people.ts";
import { testServer } from "../support/server.ts";
import { creation, temporaryFolders } from "../support/uploads.ts";

/** In every title and text of the drive under test. Nobody without a role in it may ever be sent this. */
export const SECRET = "secret canary";

export type World = Awaited<ReturnType<typeof makeWorld>>;

/** One drive with a member in each role, and makers of fresh things in it for operations to act on. */
export async function makeWorld() {
  const model = await scriptedModel();
  // Whichever provider a request names, it reaches the scripted model and nothing else.
  const addresses = Object.values(SETUP).map(({ url }) => [url, model.env.COTERIE_COMPATIBLE_URL]);
  const server = await testServer(Object.fromEntries(addresses));
  const { owner } = server;
  const { workspaceId } = owner;
  const people = {
    admin: await invite(owner, "Admin"),
    editor: await invite(owner, "Editor"),
    viewer: await invite(owner, "Viewer"),
    outsider: await invite(owner, "Outsider"),
  };
  const { admin } = people;

  /** Some operations end the session that they are called with, and some end all the others. */
  const session = async (userId: string) =>
    caller(server.url, { cookie: `coterie_session=${await startSession(server.services.db, userId)}` });
  beforeEach(async () => {
    model.otherwise("Done.");
    for (const { id, headers } of [owner, admin]) Object.assign(headers, (await session(id)).headers);
  });

  async function spareDrive() {
    const driveId = await newDrive(admin, SECRET);
    for (const role of ["editor", "viewer"] as const) {
      await admin.api("PUT /api/drives/{driveId}/members/{userId}", {
        driveId,
        userId: people[role].id,
        role,
      });
    }
    return driveId;
  }
  const driveId = await spareDrive();
  const create = async (type: "TASK_LIST" | "AI_CHAT") =>
    (await admin.api("POST /api/pages", { driveId, title: SECRET, type })).id;
  async function document() {
    const { pageId, version } = await newDocument(admin, driveId, SECRET, { title: SECRET });
    return { pageId, baseVersion: version };
  }
  const newFolder = temporaryFolders();
  const attachable = async () => ({
    bucketId: await newDrive(owner),
    location: { kind: "folder" as const, path: newFolder() },
  });

  return {
    model,
    server,
    owner,
    people,
    workspaceId,
    driveId,
    spareDrive,
    document,
    session,
    spareMember: () =>
      addMember(server.services.db, workspaceId, {
        email: `${newId()}@example.com`,
        name: "Spare",
        passwordHash: "",
        role: "member",
      }),
    async invitation() {
      const { id, url } = await owner.api("POST /api/workspace/{workspaceId}/invitations", {
        workspaceId,
        email: `${newId()}@example.com`,
      });
      return { workspaceId, invitationId: id, token: url.split("/").at(-1) };
    },
    key: async () => ({ keyId: (await admin.api("POST /api/keys", { name: "Spare", scopes: ["read"] })).id }),
    async block() {
      const { pageId } = await document();
      const block = { type: "query", title: SECRET, query: SECRET };
      const { blockId } = await admin.api("POST /api/pages/{pageId}/blocks", { pageId, block });
      return { pageId, blockId };
    },
    async trashed() {
      const { pageId } = await document();
      await admin.api("DELETE /api/pages/{pageId}", { pageId });
      return { pageId };
    },
    async list() {
      const pageId = await create("TASK_LIST");
      return {
        pageId,
        taskId: (await admin.api("POST /api/pages/{pageId}/tasks", { pageId, title: SECRET })).id,
      };
    },
    async participant() {
      const source = "{ requireAuth: false, pages: [{ id: only, end: true }] }";
      const { id, configId } = await admin.api("POST /api/studies", { source, driveId });
      const entry = { configId, key: newId() };
      const { view } = await caller(owner.url, {}).api("POST /api/participate/{configId}", entry);
      return { ...entry, studyId: id, participant: view.sessionId };
    },
    async study() {
      const source = `pages: [{ id: only, text: ${SECRET}, end: true }]`;
      const { id } = await admin.api("POST /api/studies", {
        driveId,
        source,
        title: SECRET,
        configId: newId(),
      });
      return { studyId: id, source };
    },
    chat: async () => ({ pageId: await create("AI_CHAT") }),
    async turn() {
      const pageId = await create("AI_CHAT");
      model.otherwise(({ results }) =>
        results.length > 0 ? "Done." : call("create_page", { title: SECRET, content: SECRET }),
      );
      return { pageId, runId: (await ask(admin, pageId, SECRET)).runId };
    },
    async conversation() {
      const bucketId = await switchOn(admin, await spareDrive());
      await newDocument(admin, bucketId, SECRET, { title: SECRET });
      return { ...(await newChat({ ...admin, workspaceId }, bucketId, SECRET)), bucketId };
    },
    async card() {
      const target = await document();
      // The turn of an earlier card may still be going on, so this cannot be the script's next step.
      model.otherwise(({ results }) => (results.length > 0 ? "Done." : call("trash", target)));
      return (await send(admin, await create("AI_CHAT"))).next("confirm");
    },
    file: async () => ({
      pageId: (
        await admin.api(
          "PUT /api/drives/{driveId}/files/{path}",
          { driveId, path: `${SECRET}.txt` },
          { body: SECRET },
        )
      ).id,
    }),
    async image() {
      const { id } = await indexed(admin, driveId, `${SECRET}.png`, await picture().png().toBuffer());
      return { pageId: id };
    },
    async upload() {
      const headers = creation(4, { driveId, filename: `${SECRET}.bin` });
      return { uploadId: (await admin.api("POST /api/uploads", {}, { headers })).id };
    },
    attachable,
    async source() {
      const input = await attachable();
      return {
        bucketId: input.bucketId,
        sourceId: (await owner.api("POST /api/buckets/{bucketId}/sources", input)).id,
      };
    },
    async suggestion() {
      const bucketId = await spareDrive();
      await admin.api("POST /api/pages", { driveId: bucketId, title: SECRET, type: "FOLDER" });
      const { items } = await admin.api("GET /api/buckets/{bucketId}/suggestions", { bucketId });
      return { suggestionId: items[0]?.id };
    },
    automation: () =>
      admin.api("POST /api/buckets/{bucketId}/automations", {
        bucketId: driveId,
        name: SECRET,
        query: SECRET,
        action: { type: "tag", tags: [SECRET] },
        enabled: false,
      }),
    zip: async () =>
      (
        await admin.api.fetch("GET /api/drives/{driveId}/export", { driveId, ...(await document()) })
      ).arrayBuffer(),
  };
}
