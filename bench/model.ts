import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface Pace {
  firstTokenMs: number;
  tokens: number;
  tokenMs: number;
}

export const TOKEN = "tok ";

const event = (type: string, data: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

/** A server that answers every request in Anthropic's wire format, at a fixed pace. */
export async function pacedModel(
  pace: Pace,
): Promise<{ url: string; env: Record<string, string>; stop(): void }> {
  const server = createServer(async (request, response) => {
    const began = performance.now();
    await text(request);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(
      event("message_start", {
        message: { id: "m", model: "claude-sonnet-4-5", role: "assistant", usage: { input_tokens: 10 } },
      }),
    );
    response.write(event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }));
    for (let n = 0; n < pace.tokens; n++) {
      const wait = began + pace.firstTokenMs + n * pace.tokenMs - performance.now();
      if (wait > 0) await sleep(wait);
      response.write(event("content_block_delta", { index: 0, delta: { type: "text_delta", text: TOKEN } }));
    }
    response.write(event("content_block_stop", { index: 0 }));
    response.write(
      event("message_delta", { delta: { stop_reason: "end_turn" }, usage: { output_tokens: pace.tokens } }),
    );
    response.end(event("message_stop"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "bench",
    COTERIE_MODEL: "anthropic/claude-sonnet-4-5",
  };
  return { url, env, stop: () => void server.close().closeAllConnections() };
}
