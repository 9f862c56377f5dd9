import type { KeyScope } from "../../src/server/access/actor.ts";
import { newId } from "../../src/server/platform/ids.ts";
import { createClient } from "../../src/shared/client.ts";
import type { Role } from "../../src/shared/pages.ts";

export const PASSWORD = "a long enough password";

/** Someone who can call the server: `api` throws on a refusal, and `headers` suit a raw request or a socket. */
export function caller(url: string, headers: Record<string, string>) {
  return { url, headers, api: createClient({ url, headers }) };
}

export type Caller = ReturnType<typeof caller>;
export type Person = Awaited<ReturnType<typeof signedIn>>;

export async function signedIn(response: Response) {
  const [cookie = ""] = (response.headers.get("set-cookie") ?? "").split(";");
  const session = caller(new URL(response.url).origin, { cookie });
  const { user, workspaces } = await session.api("GET /api/me");
  return { ...session, ...user, workspaceId: workspaces[0]?.id ?? "" };
}

/** Uses a set-up, invitation or reset link. */
export async function join(link: string, name: string, password = PASSWORD) {
  const { origin, pathname } = new URL(link);
  const input = { token: pathname.replace("/join/", ""), name, email: `${newId()}@example.com`, password };
  return signedIn(await caller(origin, {}).api.fetch("POST /api/auth/links/{token}", input));
}

/** A new member, with a role in a drive if one is given. */
export async function invite(admin: Person, name: string, grant?: { driveId: string; role: Role }) {
  const { url } = await admin.api("POST /api/workspace/{workspaceId}/invitations", {
    workspaceId: admin.workspaceId,
  });
  const member = await join(url, name);
  if (grant) await admin.api("PUT /api/drives/{driveId}/members/{userId}", { ...grant, userId: member.id });
  return member;
}

export async function keyOf(person: Person, scopes: KeyScope[]) {
  const { id, key } = await person.api("POST /api/keys", { name: "Test", scopes });
  return { ...caller(person.url, { authorization: `Bearer ${key}` }), id, key };
}

export const newDrive = async (person: Caller, name = "Drive") =>
  (await person.api("POST /api/drives", { name })).id;

export async function newDocument(
  person: Caller,
  driveId: string,
  content = "",
  more: { title?: string; parentId?: string } = {},
) {
  const page = await person.api("POST /api/pages", { driveId, title: "Notes", content, ...more });
  return { ...page, pageId: page.id, version: page.version ?? "" };
}

export const textOf = async (person: Caller, pageId: string) =>
  (await person.api("GET /api/pages/{pageId}", { pageId })).content;
