import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { keyOf, newDocument, newDrive, PASSWORD } from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { rawSocket } from "../../../test/support/sync.ts";
import { PARTICIPANT_SOCKET } from "../../shared/studies/participation.ts";
import { callerAddress } from "../platform/network.ts";
import { readSettings } from "../platform/settings.ts";

const plain = await testServer();
const proxied = await testServer({
  COTERIE_TRUSTED_PROXIES: "loopback",
  COTERIE_ALLOWED_HOSTS: "*.corp.test",
});
// Set afterwards, so that the set-up link leads to the server itself.
Object.assign(proxied.services.settings, {
  ...readSettings(proxied.services.settings.dataDir, {
    ...proxied.services.settings.env,
    COTERIE_PUBLIC_URL: "https://notes.example.test",
  }),
});
await proxied.restart();
const { owner } = plain;
const { pageId } = await newDocument(owner, await newDrive(owner));

/** Unlike fetch, it sends any Host. It connects to the test's own server whatever that says. */
async function send({ url }: { url: string }, route: string, headers: object, body?: object) {
  const [method, path] = route.split(" ");
  const sent = request(url + path, { method, headers: { ...headers }, agent: false });
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

test.each([
  ["localhost:3000", 200],
  ["LOCALHOST.", 200],
  ["app.localhost", 200],
  ["192.168.1.20:3000", 200],
  ["[::1]:3000", 200],
  ["node1:3000", 200],
  ["rebound.test:3000", 403],
  ["rebound.test.", 403],
  ["localhost.rebound.test", 403],
  ["127.0.0.1.rebound.test", 403],
  ["notes.example.test", 403],
])("by default, Host %s gets %i", async (host, status) => {
  expect((await send(plain, "GET /api/openapi.json", { host })).status).toBe(status);
});

test("a rebound name is refused everywhere but at the probes, and is told the setting", async () => {
  const site = { host: "rebound.test", origin: "http://rebound.test", "x-forwarded-host": "localhost" };
  const key = await keyOf(owner, ["read"]);
  const upgrade = { connection: "upgrade", upgrade: "websocket", ...owner.headers };
  const answers = [
    await send(plain, "GET /", site),
    await send(plain, "POST /api/auth/sign-in/email", site, { email: owner.email, password: PASSWORD }),
    await send(plain, "POST /mcp", { host: site.host, ...key.headers }, {}),
    await send(plain, `GET /sync/${pageId}`, { ...site, ...upgrade }),
    await send(plain, "GET /sync/api/events", { ...site, ...upgrade }),
    await send(plain, `GET ${PARTICIPANT_SOCKET.path}`, { ...site, ...upgrade }),
  ];
  for (const answer of answers)
    expect(answer).toMatchObject({ status: 403, text: expect.stringContaining("COTERIE_ALLOWED_HOSTS") });
  expect((await send(plain, "GET /healthz", site)).status).toBe(200);
});

test.each([
  ["notes.example.test", "https://notes.example.test", 201],
  ["coterie", "https://notes.example.test", 201],
  ["wiki.corp.test", "http://wiki.corp.test", 201],
  ["notes.example.test", "http://notes.example.test", 403],
  ["notes.example.test", "https://other.example.test", 403],
  ["notes.example.test", "null", 403],
  ["evilcorp.test", "http://evilcorp.test", 403],
])("behind a proxy, a cookie with Host %s and Origin %s gets %i", async (host, origin, status) => {
  const headers = { host, origin, ...proxied.owner.headers };
  expect((await send(proxied, "POST /api/drives", headers, { name: "New" })).status).toBe(status);
});

test("another site can link here, but cannot write, sign in or open a socket", async () => {
  const hidden = { ...owner.headers, "sec-fetch-site": "cross-site" };
  const origin = "https://other.test";
  const credentials = { email: owner.email, password: PASSWORD };
  expect((await send(plain, "GET /api/me", hidden)).status).toBe(200);
  expect((await send(plain, "POST /api/drives", hidden, { name: "New" })).status).toBe(403);
  expect((await send(plain, "POST /api/auth/sign-in/email", { origin }, credentials)).status).toBe(403);
  await expect(rawSocket(owner, pageId, { origin })).rejects.toBe(403);
  await expect(rawSocket(owner, "api/events", { origin })).rejects.toBe(403);
});

test("every answer has the security headers, and HSTS goes with an https address", async () => {
  for (const path of ["/", "/api/me", "/api/nothing", "/healthz"]) {
    expect((await send(proxied, `GET ${path}`, {})).headers).toMatchObject({
      "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
      "x-content-type-options": "nosniff",
      "x-frame-options": "SAMEORIGIN",
      "referrer-policy": "same-origin",
      "permissions-policy": expect.stringContaining("camera=()"),
      "strict-transport-security": "max-age=31536000",
    });
  }
  const { headers } = await send(plain, "GET /api/me", {});
  expect(headers["cross-origin-resource-policy"]).toBe("same-origin");
  expect(headers).not.toHaveProperty("strict-transport-security");
  expect((await send(plain, "GET /media/x/y", {})).headers).not.toHaveProperty(
    "cross-origin-resource-policy",
  );
});

test.each([
  ["ignored by default", plain, 429],
  ["believed from a trusted proxy", proxied, 200],
])("in rate limits, X-Forwarded-For is %s", async (_, server, status) => {
  const signIn = async (from: string, password: string) => {
    const body = { email: server.owner.email, password };
    return (await send(server, "POST /api/auth/sign-in/email", { "x-forwarded-for": from }, body)).status;
  };
  await Promise.all(Array.from({ length: 10 }, (_, n) => signIn(`192.0.2.${n}, 203.0.113.1`, "not the one")));
  expect(await signIn("192.0.2.99, 203.0.113.1", PASSWORD)).toBe(429);
  expect(await signIn("203.0.113.2", PASSWORD)).toBe(status);
});

test.each([
  ["", "::ffff:127.0.0.1", "203.0.113.1", "127.0.0.1"],
  ["loopback", "::ffff:127.0.0.1", "203.0.113.1:4711", "203.0.113.1"],
  ["loopback", "198.51.100.1", "203.0.113.1", "198.51.100.1"],
  ["loopback", "::1", "unknown", "::1"],
  ["loopback, 10.0.0.0/8", "::1", "192.0.2.1, [2001:db8::1]:80, 10.1.1.1", "2001:db8::1"],
  ["1", "10.0.0.2", "192.0.2.1, 10.0.0.7", "10.0.0.7"],
  ["2", "10.0.0.2", "203.0.113.1", "203.0.113.1"],
])("trusting %j, %s forwarding for %j is %s", (COTERIE_TRUSTED_PROXIES, peer, forwarded, address) => {
  expect(callerAddress(readSettings(".", { COTERIE_TRUSTED_PROXIES }).network, peer, forwarded)).toBe(
    address,
  );
});

test.each([
  ["COTERIE_TRUSTED_PROXIES", "true"],
  ["COTERIE_TRUSTED_PROXIES", "10.0.0.0/33"],
  ["COTERIE_ALLOWED_HOSTS", "https://notes.example.test"],
])("%s=%s is refused at start", (name, value) => {
  expect(() => readSettings(".", { [name]: value })).toThrow(name);
});
