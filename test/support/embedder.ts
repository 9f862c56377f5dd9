import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, beforeEach } from "vitest";

const DIMENSIONS = 256;

/**
 * An embedding server on loopback. A text's vector is the sum of its words', words in one of `synonyms` have the
 * same, and all texts are somewhat alike, as with real models.
 */
export async function scriptedEmbedder(synonyms: string[][]) {
  const requests: { model: string; input: string[] }[] = [];
  const script: { before?: (input: string[]) => number | undefined | Promise<number | undefined> } = {};
  function vectorOf(text: string) {
    const sum = Array<number>(DIMENSIONS).fill(0);
    for (const word of new Set(text.toLowerCase().match(/\p{L}{3,}/gu))) {
      const bits = createHash("sha256")
        .update(synonyms.find((all) => all.includes(word))?.[0] ?? word)
        .digest();
      for (let at = 0; at < DIMENSIONS; at++) sum[at] += (bits[at >> 3] >> (at & 7)) & 1 ? 1 : -1;
    }
    const length = Math.hypot(...sum) || 1;
    return [1.5, ...sum.map((value) => value / length)];
  }
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => ({}))) as { model: string; input?: string[] };
    const { model, input } = body;
    if (input) requests.push({ model, input });
    const status = input ? ((await script.before?.(input)) ?? 200) : 404;
    const data = input?.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify(status === 200 ? { data } : { error: { message: `Scripted ${status}` } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  beforeEach(() => {
    requests.length = 0;
    script.before = undefined;
  });
  afterAll(() => server.close().closeAllConnections());
  return {
    env: { COTERIE_COMPATIBLE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` },
    requests,
    /** Every text that was sent. */
    sent: () => requests.flatMap(({ input }) => input),
    /** `before` may hold a request back, or give the status that it fails with. */
    script,
  };
}
