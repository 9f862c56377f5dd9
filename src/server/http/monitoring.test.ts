import { symbols } from "pino";
import { expect, test, vi } from "vitest";
import { ask, newAgent, send } from "../../../test/support/chat.ts";
import { indexed, PATIENTLY, picture, upload } from "../../../test/support/indexing.ts";
import { call, scriptedModel } from "../../../test/support/model.ts";
import { exchange, newChat, switchOn } from "../../../test/support/panel.ts";
import {
  caller,
  invite,
  join,
  keyOf,
  newDocument,
  newDrive,
  PASSWORD,
} from "../../../test/support/people.ts";
import { testServer } from "../../../test/support/server.ts";
import { participate, publishStudy } from "../../../test/support/study.ts";
import { openDocument } from "../../../test/support/sync.ts";
import { createLog } from "../platform/log.ts";
import { loggedError } from "../platform/logged-error.ts";

vi.setConfig({ testTimeout: 120_000 });

/** Every secret that the tests choose has this in it. */
const MARK = "zzsecret";
const TOKEN = `${MARK}-metrics-token`;
const model = await scriptedModel();
const server = await testServer({
  ...model.env,
  COTERIE_COMPATIBLE_KEY: `${MARK}-key`,
  COTERIE_METRICS_TOKEN: TOKEN,
});
const { owner, url, services } = server;
const scrape = (headers = {}) => fetch(`${url}/metrics`, { headers });
const scraper = { authorization: `Bearer ${TOKEN}` };

test("metrics are for the token and for admins' keys", async () => {
  const member = await invite(owner, "Member");
  const callers = [
    {},
    { authorization: "Bearer wrong" },
    owner.headers,
    (await keyOf(member, ["read"])).headers,
    (await keyOf(owner, ["agent:run"])).headers,
    (await keyOf(owner, ["read"])).headers,
    scraper,
  ];
  const statuses = await Promise.all(callers.map(async (headers) => (await scrape(headers)).status));
  expect(statuses).toEqual([401, 401, 401, 403, 403, 200, 200]);
});

test("metrics tell of requests by route, sockets, rooms, runs, jobs, tokens and the process", async () => {
  await scrape(scraper);
  const driveId = await newDrive(owner);
  const { pageId } = await newDocument(owner, driveId);
  const { provider } = await openDocument(owner, pageId);
  await owner.api("GET /api/pages/{pageId}", { pageId });
  model.script(call("trash", { pageId }));
  await (await send(owner, await newAgent(owner, driveId))).next("confirm");
  const job = { kind: "scan", key: "x", runAt: Date.now() + 1e9, mark: 1, attempts: 0, leaseUntil: 0 };
  await services.db.insertInto("jobs").values(job).execute();
  const lines = async () => (await (await scrape(scraper)).text()).split("\n");
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        'coterie_http_requests_total{method="GET",route="/api/pages/{pageId}",status="200"} 1',
        "coterie_sockets 1",
        "coterie_database_up 1",
        'coterie_runs{state="paused"} 1',
        'coterie_runs{state="queued"} 0',
        'coterie_jobs{kind="scan",state="later"} 1',
        'coterie_tokens_today{model="compatible/scripted",direction="input"} 100',
        expect.stringMatching(/^coterie_rooms [1-9]/),
        expect.stringMatching(/^process_resident_memory_bytes \d+/),
      ]),
    );
  provider.destroy();
  await expect.poll(lines).toContain("coterie_sockets 0");
});

test("a workload with failures, logged at the most verbose level, leaves none of its secrets", async () => {
  let written = "";
  vi.spyOn(services.log[symbols.streamSym], "write").mockImplementation((line) => {
    written += line;
  });
  services.log.level = "trace";
  const { api, workspaceId } = owner;
  const stranger = caller(url, {});
  const link = await api("POST /api/workspace/{workspaceId}/invitations", { workspaceId });
  const member = await join(link.url, MARK, `${MARK} password`);
  const key = await keyOf(member, ["read"]);
  await stranger.api("POST /api/auth/sign-in/email", { email: member.email, password: MARK }).catch(() => {});
  for (const path of [`/join/${MARK}`, `/media/${MARK}/a`, `/api/${MARK}`, `/api/search?q=${MARK}`])
    await (await fetch(url + path, { headers: key.headers })).text();
  const driveId = await switchOn(owner, await newDrive(owner, MARK));
  const { pageId } = await newDocument(owner, driveId, MARK, { title: MARK });
  (await openDocument(owner, pageId)).provider.destroy();
  await indexed(owner, driveId, `${MARK}.pdf`, `%PDF-1.7 ${MARK}`);

  // The provider repeats what it was sent, in refusals and in a broken stream.
  model.script({ chunks: [{ choices: MARK }] }, "Fine.");
  model.otherwise(({ question }) => ({
    error: { status: question.includes("Describe") ? 503 : 400, message: `Bad ${MARK}` },
  }));
  await ask(owner, await newAgent(owner, driveId, { systemPrompt: MARK }), MARK);
  await exchange(owner, await newChat(owner, driveId), MARK);
  await upload(owner, driveId, `${MARK}.png`, await picture().png().toBuffer());
  await expect.poll(() => written, PATIENTLY).toContain("A job will be tried again");
  const { configId } = await publishStudy(owner, { pages: [{ id: "one", text: MARK }] });
  const participant = await participate(url, configId, { key: MARK.repeat(3) });

  // The database refuses a row, and PostgreSQL repeats it.
  await services.db.schema
    .createIndex("oneName")
    .on("apiKeys")
    .column("name")
    .unique()
    .where("name", "=", MARK)
    .execute();
  await api("POST /api/keys", { name: MARK, scopes: ["read"] });
  await expect(api("POST /api/keys", { name: MARK, scopes: ["read"] })).rejects.toMatchObject({
    status: 500,
  });
  await expect.poll(() => written).toContain('"status":500');
  services.log.level = "silent";

  const tokens = [link.url.split("/").at(-1), key.key, participant.token];
  const cookies = [owner, member].map(({ headers }) => headers.cookie.split("=")[1]);
  for (const secret of [MARK, PASSWORD, member.email, ...tokens, ...cookies])
    expect(written).not.toContain(secret);
  expect(
    written
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(
    expect.arrayContaining(
      [
        { level: "info", method: "POST", route: "/api/auth/links/{token}" },
        { route: "/api/search", status: 200, userId: member.id },
        { route: "/media/{token}/*", status: 404 },
        { msg: "socket", status: 101, userId: owner.id },
        { msg: "A conversation could not be named" },
        { kind: "describe", err: expect.objectContaining({ type: "AI_APICallError", status: 503 }) },
        { level: "error", err: expect.objectContaining({ message: expect.stringMatching(/unique/i) }) },
      ].map((line) => expect.objectContaining(line)),
    ),
  );
});

test("errors from fetch, S3 and parsers keep their kind and lose their input", async () => {
  const { S3Client, PutObjectCommand } = await import("@aws-sdk/client-s3");
  const credentials = { accessKeyId: MARK, secretAccessKey: MARK };
  const s3 = new S3Client({
    endpoint: url,
    region: "here",
    forcePathStyle: true,
    credentials,
    maxAttempts: 1,
  });
  const attempts = [
    () => fetch(`${url.replace("//", `//user:${MARK}@`)}/${MARK}?key=${MARK}`),
    () => fetch(url, { headers: { authorization: `a\n${MARK}` } }),
    () => s3.send(new PutObjectCommand({ Bucket: "api", Key: MARK, Body: MARK })),
    () => new URL(`postgres://user:${MARK}@[`),
    () => JSON.parse(`{"a": ${MARK}}`),
    () => Buffer.alloc(MARK as never),
    () => Promise.reject(new Error("Failed", { cause: new Error(`No redis://:${MARK}@cache/0`) })),
    () => Promise.reject(new Error(`No entry for chosen-${MARK}`)),
  ];
  for (const attempt of attempts) {
    const error = await Promise.resolve()
      .then(attempt as () => unknown)
      .then(
        () => expect.unreachable(),
        (thrown) => thrown,
      );
    const logged = loggedError(error, [`chosen-${MARK}`]);
    expect(logged).toMatchObject({ type: expect.any(String), stack: expect.stringMatching(/^at /) });
    expect(JSON.stringify(logged)).not.toContain(MARK);
  }
  s3.destroy();
  expect(() => createLog({ COTERIE_LOG_LEVEL: "loud" })).toThrow("COTERIE_LOG_LEVEL must be one of");
});
