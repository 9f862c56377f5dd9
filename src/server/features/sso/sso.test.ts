import { describe, expect, test, vi } from "vitest";
import { identityProvider, visitorBrowser } from "../../../../test/support/oidc.ts";
import { caller, invite, join, PASSWORD, type Person } from "../../../../test/support/people.ts";
import { testServer } from "../../../../test/support/server.ts";
import { issueRecoveryLink } from "../../offline.ts";
import { newId } from "../../platform/ids.ts";

const provider = await identityProvider();
const env = { ...provider.env, COTERIE_SECRET: "the same secret on every one of these nodes" };
const server = await testServer({ ...env, COTERIE_OIDC_DOMAINS: "Staff.example, other.example" });
const strict = await testServer({ ...env, COTERIE_PASSWORD_SIGN_IN: "off" });
const misconfigured = await testServer({
  ...env,
  COTERIE_OIDC_CLIENT_SECRET: "wrong",
  COTERIE_LOG_LEVEL: "error",
});
provider.serve(server.url, strict.url, misconfigured.url);
const { owner } = server;
const { workspaceId } = owner;

const account = (email = `${newId()}@example.com`, more = {}) => ({
  sub: newId(),
  email,
  email_verified: true,
  ...more,
});
type Account = ReturnType<typeof account>;

/** Goes as far as the provider's redirect back. */
async function begin(visitor: Account | undefined, query = {}, { url } = server) {
  provider.visitor = visitor;
  const browser = visitorBrowser();
  const authorize = await browser.step(`${url}/api/auth/oidc/start?${new URLSearchParams(query)}`);
  return { browser, authorize, callback: await browser.leave(authorize) };
}

async function finish(browser: ReturnType<typeof visitorBrowser>, callback: string) {
  const landed = new URL(await browser.step(callback));
  const session = browser.cookies.get("coterie_session");
  const { api } = caller(new URL(callback).origin, { cookie: `coterie_session=${session}` });
  return {
    landed,
    api,
    problem: landed.searchParams.get("problem"),
    me: session ? await api("GET /api/me") : undefined,
  };
}

async function signIn(...args: Parameters<typeof begin>) {
  const { browser, callback } = await begin(...args);
  return finish(browser, callback);
}
const denied = (problem: string) => ({ problem, me: undefined });
const tokenOf = ({ url }: { url: string }) => ({ token: url.split("/").at(-1) ?? "" });
const invitation = async (more = {}, admin: Person = owner) =>
  tokenOf(
    await admin.api("POST /api/workspace/{workspaceId}/invitations", {
      workspaceId: admin.workspaceId,
      ...more,
    }),
  );
const lastEntries = async (limit: number) =>
  (await owner.api("GET /api/audit", { limit })).items.map(({ summary }) => summary).reverse();

describe("who gets in", () => {
  test("a member is found by a verified address once, and by issuer and subject from then on", async () => {
    const { token } = await invitation({ email: `${newId()}@example.com` });
    const member = await join(`${server.url}/join/${token}`, "Member");
    expect(await signIn(account(member.email, { email_verified: false }))).toMatchObject(
      denied("unverified"),
    );
    expect(await signIn(account(member.email, { email_verified: undefined }))).toMatchObject(
      denied("unverified"),
    );
    const theirs = account(member.email.toUpperCase());
    expect((await signIn(theirs)).me).toMatchObject({ user: { id: member.id }, hasPassword: true });
    expect(await lastEntries(3)).toEqual([
      `A sign-in as ${member.email} through the identity provider from 127.0.0.1 was refused: the address is not verified.`,
      `Member connected their account at ${new URL(env.COTERIE_OIDC_ISSUER).host}.`,
      "Member signed in through the identity provider from 127.0.0.1.",
    ]);
    expect((await signIn({ ...theirs, email: owner.email })).me?.user.id).toBe(member.id);

    const successor = account(member.email);
    expect(await signIn(successor)).toMatchObject(denied("other_account"));
    const reset = tokenOf(
      await owner.api("POST /api/workspace/{workspaceId}/members/{userId}/reset-link", {
        workspaceId,
        userId: member.id,
      }),
    );
    expect((await signIn(successor, reset)).me).toMatchObject({
      user: { id: member.id },
      hasPassword: false,
    });
    expect(await signIn(theirs)).toMatchObject(denied("other_account"));
    await expect(member.api("GET /api/me")).rejects.toMatchObject({ status: 401 });
  });

  test("an address that a member typed is connected only in a browser that is signed in as them", async () => {
    const member = await invite(owner, "Member");
    const theirs = account(member.email);
    const refused = await signIn(theirs, { next: "/settings" });
    expect(refused).toMatchObject(denied("password_first"));
    const again = async ({ headers }: Person) => {
      const browser = visitorBrowser();
      browser.cookies.set("coterie_session", headers.cookie?.split("=")[1] ?? "");
      const authorize = await browser.step(refused.landed.searchParams.get("next") ?? "");
      return finish(browser, await browser.leave(authorize));
    };
    expect((await again(owner)).problem).toBe("password_first");
    expect((await again(member)).landed.pathname).toBe("/settings");
    expect((await signIn(theirs)).me?.user.id).toBe(member.id);
  });

  test("a stranger needs an invitation, which works once and gives its role", async () => {
    const stranger = account(undefined, { name: "New\u0000Comer" });
    expect(await signIn(stranger)).toMatchObject(denied("not_invited"));
    const link = await invitation({ role: "admin" });
    const unverified = await signIn({ ...stranger, email_verified: false }, link);
    expect(unverified).toMatchObject({
      ...denied("unverified"),
      landed: { pathname: `/join/${link.token}` },
    });
    expect((await signIn(stranger, link)).me).toMatchObject({
      user: { name: "New Comer", email: stranger.email },
      workspaces: [{ role: "admin" }],
      hasPassword: false,
    });
    expect(await signIn(account(), link)).toMatchObject(denied("link_expired"));
  });

  test("an invitation to an address admits that address alone, verified or not", async () => {
    const invited = account(undefined, { email_verified: undefined });
    const link = await invitation({ email: invited.email });
    expect(await signIn(account(), link)).toMatchObject(denied("wrong_address"));
    expect((await signIn(invited, link)).me?.user.email).toBe(invited.email);
    expect((await signIn(invited)).me?.user.email).toBe(invited.email);
  });

  test("a listed domain admits verified addresses at exactly that domain", async () => {
    for (const email of ["a@sub.staff.example", "a@staff.example.org", "a@notstaff.example"])
      expect(await signIn(account(email))).toMatchObject(denied("not_invited"));
    expect(await signIn(account("a@staff.example", { email_verified: false }))).toMatchObject(
      denied("unverified"),
    );
    expect((await signIn(account("a@staff.example"))).me).toMatchObject({
      user: { name: "a" },
      workspaces: [{ role: "member" }],
    });
  });

  test("a removed member stays out until they are invited by address", async () => {
    const leaver = account("leaver@staff.example");
    const userId = (await signIn(leaver)).me?.user.id ?? "";
    const remove = () =>
      owner.api("DELETE /api/workspace/{workspaceId}/members/{userId}", { workspaceId, userId });
    await remove();
    for (const again of [leaver, account(leaver.email), { ...leaver, email: "renamed@staff.example" }])
      for (const query of [{}, await invitation()])
        expect(await signIn(again, query)).toMatchObject(denied("removed"));
    expect((await signIn(leaver, await invitation({ email: leaver.email }))).me?.user.id).toBe(userId);

    // Whoever is given the address next must not share the account with its last holder.
    await remove();
    await join(`${server.url}/join/${(await invitation({ email: leaver.email })).token}`, "Next");
    expect(await signIn({ ...leaver, email: "elsewhere@example.com" })).toMatchObject(denied("not_invited"));
  });
});

describe("the exchange", () => {
  const admin = account(owner.email);

  test("uses PKCE, state and a nonce, and another node can finish what one began", async () => {
    const { browser, authorize, callback } = await begin(admin, { next: "/settings/keys?a=b" });
    expect(Object.fromEntries(new URL(authorize).searchParams)).toMatchObject({
      response_type: "code",
      code_challenge_method: "S256",
      state: expect.stringMatching(/^\w{48}$/),
      nonce: expect.stringMatching(/^\w{48}$/),
    });
    // The node that begins shares nothing with the one that finishes, except the secret.
    const other = await begin(admin, {}, strict);
    expect((await finish(other.browser, other.callback.replace(strict.url, server.url))).me?.user.id).toBe(
      owner.id,
    );
    const { landed, me } = await finish(browser, callback);
    expect([landed.href, me?.user.id]).toEqual([`${server.url}/settings/keys?a=b`, owner.id]);
  });

  test("an answer is good for one browser, one attempt and one use", async () => {
    const [mine, other] = [await begin(admin), await begin(admin)];
    expect(await finish(visitorBrowser(), mine.callback)).toMatchObject(denied("expired"));
    expect(await finish(other.browser, mine.callback)).toMatchObject(denied("expired"));
    const swapped = new URL(other.callback);
    swapped.searchParams.set("code", new URL(mine.callback).searchParams.get("code") ?? "");
    expect(await finish(other.browser, swapped.href)).toMatchObject(denied("failed"));

    const copy = visitorBrowser();
    copy.cookies.set("coterie_sign_in", mine.browser.cookies.get("coterie_sign_in") ?? "");
    expect((await finish(mine.browser, mine.callback)).me?.user.id).toBe(owner.id);
    expect(await finish(copy, mine.callback)).toMatchObject(denied("failed"));
  });

  test("an attempt expires", async ({ onTestFinished }) => {
    const { browser, callback } = await begin(admin);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 16 * 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await finish(browser, callback)).toMatchObject(denied("expired"));
  });

  test("ends on this server whatever `next` says", async () => {
    const elsewhere = ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "javascript:1"];
    for (const next of [
      ...elsewhere,
      `${server.url}@a.example`,
      `blob:${server.url}/x`,
      `/${"x".repeat(5000)}`,
    ])
      expect((await signIn(admin, { next })).landed.href).toBe(`${server.url}/`);
    expect((await signIn(admin, { next: "/.//a.example" })).landed.origin).toBe(server.url);
  });

  test("a provider that says no, is down or rejects the secret leads back to the sign-in page", async () => {
    const refused = await signIn(undefined, { next: "/settings" });
    expect(refused).toMatchObject({ ...denied("declined"), landed: { pathname: "/sign-in" } });
    expect(refused.landed.searchParams.get("next")).toBe(`${server.url}/settings`);
    expect(await signIn(admin, {}, misconfigured)).toMatchObject(denied("failed"));

    const { browser, callback } = await begin(admin);
    provider.down = true;
    const outcomes = [
      await finish(browser, callback),
      await finish(browser, `${server.url}/api/auth/oidc/start`),
    ];
    provider.down = false;
    expect(outcomes).toMatchObject([denied("unreachable"), denied("unreachable")]);
    expect((await signIn(admin)).me?.user.id).toBe(owner.id);
  });
});

describe("passwords", () => {
  const withPassword = (url: string, email: string, password: string) =>
    caller(url, {}).api("POST /api/auth/sign-in/email", { email, password });

  test("a member without one is told what to do wherever one is asked for", async () => {
    const { api } = await signIn(account("plain@staff.example"));
    await expect(withPassword(server.url, "plain@staff.example", "")).rejects.toThrow(
      /do not match.*single sign-on/,
    );
    await expect(
      api("POST /api/me/password", { currentPassword: "", newPassword: PASSWORD }),
    ).rejects.toThrow(/no password.*reset link/);
  });

  test("when they are off, none signs in, joins or resets, except by a link from the server's machine", async () => {
    const admin = strict.owner;
    const off = { status: 403, message: expect.stringContaining("Password sign-in is off") };
    await expect(withPassword(strict.url, admin.email, PASSWORD)).rejects.toMatchObject(off);
    const link = await invitation({}, admin);
    await expect(join(`${strict.url}/join/${link.token}`, "New")).rejects.toMatchObject(off);
    expect((await signIn(account(), link, strict)).me?.hasPassword).toBe(false);
    const target = { workspaceId: admin.workspaceId, userId: admin.id };
    const reset = await admin.api("POST /api/workspace/{workspaceId}/members/{userId}/reset-link", target);
    await expect(join(reset.url, "Owner")).rejects.toMatchObject(off);

    const { settings } = strict.services;
    await expect(
      issueRecoveryLink(settings, { email: "nobody@example.com", origin: strict.url }),
    ).rejects.toThrow("No member");
    const recovery = await issueRecoveryLink(settings, { email: admin.email, origin: strict.url });
    expect((await join(recovery.url, "Owner")).id).toBe(admin.id);
  });
});
