import { request } from "node:http";
import fc from "fast-check";
import { expect } from "vitest";
import type { Described } from "../../src/server/http/openapi.ts";
import { damage, fitting, isDestination, junk, placesIn, text, withPart, wrongType } from "./values.ts";

/** A request in parts. Those of the URL are already escaped. */
export interface Parts {
  method: string;
  template: string;
  url: Record<string, string>;
  headers: Record<string, string>;
  json?: object;
  body?: string | Uint8Array;
}

/** Sends exactly these bytes, which `fetch` would tidy or refuse, and expects an answer that is no server fault. */
export async function expectAnswer(origin: string, { method, template, url, headers, json, body }: Parts) {
  const query = Object.entries(url).filter(([name]) => !template.includes(`{${name}}`));
  const path = `${template.replace(/\{(\w+)\}/g, (_, name) => url[name])}?${query.map((pair) => pair.join("=")).join("&")}`;
  const sent = body ?? (json && JSON.stringify(json));
  const answer = await new Promise<{ status: number; text: string }>((resolve, reject) => {
    const options = { method, path, headers, agent: false, signal: AbortSignal.timeout(60_000) };
    let answered = false;
    request(origin, options, async (response) => {
      answered = true;
      const status = response.statusCode ?? 0;
      const endless = method === "GET" && response.headers["content-type"] === "text/event-stream";
      if (endless) response.destroy();
      // A refusal may close the connection before its words are read. Any other answer must be whole.
      const chunks = endless
        ? []
        : await response.toArray().catch((error) => (status < 400 && reject(error)) || []);
      resolve({ status, text: Buffer.concat(chunks).toString() });
    })
      .on("error", (error: NodeJS.ErrnoException) => {
        const oversized = path.length + JSON.stringify(headers).length + (sent?.length ?? 0) > 16_000;
        if (answered) return;
        // Refused while it was still being sent.
        if (oversized && ["EPIPE", "ECONNRESET"].includes(error.code)) resolve({ status: 413, text: "" });
        else reject(error);
      })
      .end(sent);
  });
  const what = `${method} ${path.slice(0, 300)} ${String(sent).slice(0, 400)} gave ${answer.text.slice(0, 300)}`;
  expect(answer.status, what).toBeLessThan(500);
  // Streams and MCP tell of a fault inside a 200.
  expect(/code\\?":(\\?"internal|-32603)/.test(answer.text), what).toBe(false);
  expect({}, what).not.toHaveProperty("polluted");
  return answer;
}

const escaped = (value: string) => encodeURIComponent(value.toWellFormed());
export const inUrl = (json: string) =>
  escaped(json.startsWith('"') ? JSON.parse(json) : json).slice(0, 20_000);
export const inHeader = (value: string) =>
  Buffer.from(value)
    .toString("latin1")
    .replace(/[^ -~\x80-\xff]/g, "");

export const badEscape = fc.constantFrom(
  "%",
  "%zz",
  "%00",
  "%ff",
  "%c0%80",
  "%ED%A0%80",
  "%2F",
  "%2e%2e",
  "a&a=b",
);

const base64 = (value: string) => Buffer.from(value).toString("base64");
const HEADERS = {
  range: fc
    .constantFrom("0-0", "-0", "5-1", "1-", "-99999999999999999999", "99999999999999999999-", "0-1,2-3")
    .map((range) => `bytes=${range}`),
  "content-type": fc.constantFrom(
    "multipart/form-data",
    "multipart/form-data; boundary=",
    'a/b; c="',
    "text/plain; charset=x",
  ),
  cookie: fc.constantFrom("coterie_session=%", "coterie_session=%00", "=;;="),
  authorization: text.map((value) => `Bearer ${value}`),
  ...Object.fromEntries(
    [
      "last-event-id",
      "if-range",
      "if-none-match",
      "idempotency-key",
      "x-http-method-override",
      "x-forwarded-for",
      "accept",
      "upload-defer-length",
      "upload-concat",
    ].map((name) => [name, text]),
  ),
};

type Spoil = (valid: Parts) => Partial<Parts>;
const spoils = <T>(values: fc.Arbitrary<T>, spoil: (value: T, valid: Parts) => Partial<Parts>) =>
  values.map(
    (value): Spoil =>
      (valid) =>
        spoil(value, valid),
  );

/** Ways to spoil one field of a JSON value: by its schema, at any depth, or by leaving it out. */
export function spoiledJson(schema, valid: object, texts = text): fc.Arbitrary<(value: object) => string> {
  const aimed = ([name]: string[]) => isDestination(name, valid[name]);
  const fields = Object.entries(schema?.properties ?? {}).filter(([name]) => !aimed([name]));
  const change = (place: string[], values: fc.Arbitrary<string | undefined>) =>
    values.map((json) => (value: object) => withPart(value, place, json));
  return fc.oneof(
    ...fields.map(([name, field]) => ({ arbitrary: change([name], fitting(field, texts)), weight: 3 })),
    ...placesIn(valid).map((place) =>
      change(place, aimed(place) ? wrongType : fc.option(junk, { nil: undefined })),
    ),
    change(["__unknown"], junk),
  );
}

/** Ways to spoil one part of an operation's valid request. `texts` may hold real ids of the wrong kind. */
export function spoilsOf({ parameters, requestBody }: Described, valid: Parts, texts: fc.Arbitrary<string>) {
  const header = (name: string, values: fc.Arbitrary<string>) =>
    spoils(values, (value, { headers }) => ({ headers: { ...headers, [name]: inHeader(value) } }));
  const ways = parameters
    .filter(({ name }) => !isDestination(name))
    .map(({ name, schema }) =>
      spoils(
        fc.oneof({ arbitrary: fitting(schema, texts).map(inUrl), weight: 4 }, junk.map(inUrl), badEscape),
        (value, { url }) => ({ url: { ...url, [name]: value } }),
      ),
    );
  ways.push(
    fc.oneof(...Object.entries(HEADERS).map(([name, values]) => header(name, fc.oneof(values, text)))),
  );
  for (const name of Object.keys(valid.headers).filter((name) => /^(upload|tus)-/.test(name)))
    ways.push(header(name, text));
  if (valid.headers["upload-metadata"]) {
    const keys = fc.constantFrom(
      "driveId",
      "parentId",
      "filename",
      "filetype",
      "modified",
      "attach",
      "__proto__",
    );
    const field = spoils(fc.tuple(keys, texts), ([key, value], { headers }) => {
      const others = headers["upload-metadata"].split(",").filter((pair) => !pair.startsWith(`${key} `));
      return { headers: { ...headers, "upload-metadata": [...others, `${key} ${base64(value)}`].join() } };
    });
    ways.push(field, field, field);
  }
  if (valid.body !== undefined) {
    const bytes = spoils(damage, (harm, { body }) => ({ body: harm(Buffer.from(body)) }));
    ways.push(
      bytes,
      bytes,
      spoils(text, (body) => ({ body })),
    );
  }
  if (valid.json) {
    const schema = requestBody?.content["application/json"]?.schema;
    const field = spoils(spoiledJson(schema, valid.json, texts), (spoil, { json }) => ({
      body: spoil(json),
    }));
    const count = Math.min(8, Object.keys(schema?.properties ?? {}).length * 2);
    ways.push(
      ...Array(count).fill(field),
      spoils(fc.oneof(wrongType, text), (body) => ({ body: body || "{" })),
    );
  }
  return fc.oneof(...ways);
}

/** The request that an input from `ROWS` stands for. */
export async function partsOf(
  route: string,
  template: string,
  described: Described,
  { bytes, headers, ...input },
) {
  const [method, own] = route.split(" ");
  // The document calls a path's first id `id`.
  const given = { id: input[/\{(\w+)\}/.exec(own)?.[1]], ...input };
  const url = Object.fromEntries(
    described.parameters
      .filter(({ name }) => given[name] != null)
      .map(({ name }) => [name, escaped(String(given[name]))]),
  );
  const parts: Parts = { method, template, url, headers: { ...headers } };
  const fields = described.requestBody?.content["application/json"]?.schema.properties;
  if (fields) parts.json = Object.fromEntries(Object.entries(input).filter(([name]) => name in fields));
  if (bytes === undefined) return parts;
  const encoded = new Response(bytes);
  parts.headers["content-type"] ??= encoded.headers.get("content-type") ?? "";
  return { ...parts, body: Buffer.from(await encoded.arrayBuffer()) };
}
