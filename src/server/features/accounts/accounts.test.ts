import { describe, expect, test } from "vitest";
import {
  caller,
  invite,
  join,
  keyOf,
  newDocument,
  newDrive,
  PASSWORD,
  signedIn,
  textOf,
} from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { issueSetupLink } from "./links.ts";

const server = await testServer();
const { owner } = server;
const { workspaceId } = owner;
const stranger = caller(server.url, {});
const signIn = async (email: string, password = PASSWORD) =>
  signedIn(await stranger.api.fetch("POST /api/auth/sign-in/email", { email, password }));
const invitation = (email?: string) =>
  owner.api("POST /api/workspace/{workspaceId}/invitations", { workspaceId, email });
const remove = (userId: string) =>
  owner.api("DELETE /api/workspace/{workspaceId}/members/{userId}", { workspaceId, userId });

test("set-up makes an admin with a private drive and a welcome drive, and is not offered again", async () => {
  expect((await owner.api("GET /api/me")).workspaces).toEqual([
    { id: workspaceId, name: "Workspace", role: "admin" },
  ]);
  expect((await owner.api("GET /api/drives")).items).toMatchObject([
    { name: "Your Pages", personal: true, everyoneRole: null },
    { name: "Welcome", personal: false, everyoneRole: "editor" },
  ]);
  expect(await stranger.api("GET /api/auth/status")).toEqual({
    needsSetup: false,
    passwords: true,
    sso: null,
  });
  expect(await issueSetupLink(server.services, server.url)).toBeUndefined();
});

describe("signing in", () => {
  test("ignores the address's letter case, and sets a cookie that scripts cannot read", async () => {
    const response = await stranger.api.fetch("POST /api/auth/sign-in/email", {
      email: ` ${owner.email.toUpperCase()} `,
      password: PASSWORD,
    });
    expect(response.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
    expect((await signedIn(response)).id).toBe(owner.id);
  });

  test("answers alike for a wrong password and an unknown address", async () => {
    const refusal = { status: 401, message: "That email address and password do not match." };
    await expect(signIn(owner.email, "wrong password")).rejects.toMatchObject(refusal);
    await expect(signIn("nobody@example.com")).rejects.toMatchObject(refusal);
  });

  test("is limited even for parallel guesses, until an admin's reset", async () => {
    const member = await invite(owner, "Member");
    const statuses = await Promise.all(
      Array.from({ length: 14 }, () => signIn(member.email, "a guess").catch((error) => error.status)),
    );
    expect(statuses.filter((status) => status === 401)).toHaveLength(10);
    await expect(signIn(member.email)).rejects.toMatchObject({ status: 429, code: "rate_limited" });
    expect((await signIn(owner.email)).id).toBe(owner.id);

    const { url } = await owner.api("POST /api/workspace/{workspaceId}/members/{userId}/reset-link", {
      workspaceId,
      userId: member.id,
    });
    expect((await join(url, "Ignored", "the new password")).name).toBe("Member");
    expect((await signIn(member.email, "the new password")).id).toBe(member.id);
    await expect(member.api("GET /api/me")).rejects.toMatchObject({ status: 401 });
  });

  test("a changed password ends the other sessions only", async () => {
    const member = await invite(owner, "Member");
    const other = await signIn(member.email);
    const change = (currentPassword: string) =>
      member.api("POST /api/me/password", { currentPassword, newPassword: "another password" });
    await expect(change("not it")).rejects.toMatchObject({ status: 400 });
    await change(PASSWORD);
    await expect(other.api("GET /api/me")).rejects.toMatchObject({ status: 401 });
    expect((await member.api("GET /api/me")).user.id).toBe(member.id);
  });

  test("another site cannot use the cookie", async () => {
    const forged = caller(server.url, { ...owner.headers, origin: "http://other.example" });
    await expect(newDrive(forged)).rejects.toMatchObject({ status: 403 });
  });
});

describe("invitations", () => {
  test("admit one person, even when two try at once", async () => {
    const { url } = await invitation();
    const results = await Promise.allSettled([join(url, "First"), join(url, "Second")]);
    expect(results.map((result) => result.status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  test("stop working when revoked or expired", async () => {
    const [revoked, expired] = [await invitation(), await invitation()];
    await owner.api("DELETE /api/workspace/{workspaceId}/invitations/{invitationId}", {
      workspaceId,
      invitationId: revoked.id,
    });
    await server.services.db
      .updateTable("links")
      .set({ expiresAt: Date.now() })
      .where("id", "=", expired.id)
      .execute();
    for (const { url } of [revoked, expired])
      await expect(join(url, "Late")).rejects.toMatchObject({ status: 404 });
  });

  test("survive a mistake in the form", async () => {
    const { url } = await invitation("named@example.com");
    await expect(join(url, "Named", "short")).rejects.toMatchObject({
      message: "password: must have at least 8 characters",
    });
    expect((await join(url, "Named")).email).toBe("named@example.com");
  });
});

describe("removing a member", () => {
  test("ends their access, and only an invitation to their address brings their private pages back", async () => {
    const member = await invite(owner, "Member");
    const key = await keyOf(member, ["read"]);
    const { pageId } = await newDocument(member, await newDrive(member), "mine");
    await remove(member.id);
    for (const gone of [member, key])
      await expect(gone.api("GET /api/me")).rejects.toMatchObject({ status: 401 });
    await expect(signIn(member.email)).rejects.toMatchObject({ status: 403 });
    await expect(textOf(owner, pageId)).rejects.toMatchObject({ status: 404 });

    const token = (await invitation()).url.split("/").at(-1) ?? "";
    const takeover = stranger.api("POST /api/auth/links/{token}", {
      token,
      name: "Other",
      email: member.email,
      password: PASSWORD,
    });
    await expect(takeover).rejects.toMatchObject({ status: 409 });
    expect(await textOf(await join((await invitation(member.email)).url, "Member"), pageId)).toBe("mine");
  });

  test("leaves their shared drives with an admin", async () => {
    const [leaver, colleague] = [await invite(owner, "Leaver"), await invite(owner, "Colleague")];
    const [shared, open] = [await newDrive(leaver), await newDrive(leaver)];
    await leaver.api("PUT /api/drives/{driveId}/members/{userId}", {
      driveId: shared,
      userId: colleague.id,
      role: "editor",
    });
    await leaver.api("PATCH /api/drives/{driveId}", { driveId: open, everyoneRole: "viewer" });
    await remove(leaver.id);
    expect((await colleague.api("GET /api/drives/{driveId}", { driveId: shared })).role).toBe("admin");
    expect((await owner.api("GET /api/drives/{driveId}", { driveId: open })).role).toBe("admin");
  });

  test("is refused for the last admin", async () => {
    await expect(remove(owner.id)).rejects.toMatchObject({ status: 409 });
  });
});

test("no token or password is stored as it was given", async () => {
  const { key } = await keyOf(owner, ["read"]);
  const { url } = await invitation();
  const tables = ["users", "sessions", "apiKeys", "links"] as const;
  const stored = JSON.stringify(
    await Promise.all(tables.map((table) => server.services.db.selectFrom(table).selectAll().execute())),
  );
  for (const secret of [key, PASSWORD, url.slice(-48), owner.headers.cookie?.slice(-48)])
    expect(stored).not.toContain(secret);
  expect(JSON.stringify(await owner.api("GET /api/keys"))).not.toContain(key);
});
