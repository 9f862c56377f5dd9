import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const GOOD_KEY = "good-key-0123456789";

type Answer = [status: number, body: unknown, headers?: Record<string, string>];

/** Each provider's documented list of models, paged as it pages them. */
function answer(url: URL, headers: Record<string, unknown>): Answer {
  const bearer = headers.authorization === `Bearer ${GOOD_KEY}`;
  const refused: Answer = [401, { error: { message: `Incorrect key: ${JSON.stringify(headers)}` } }];
  switch (url.pathname) {
    case "/anthropic/v1/models":
      if (headers["x-api-key"] !== GOOD_KEY || !headers["anthropic-version"]) return refused;
      return url.searchParams.get("after_id") === "claude-opus"
        ? [200, { data: [{ id: "claude-sonnet", display_name: "Claude Sonnet" }], has_more: false }]
        : [
            200,
            {
              data: [{ id: "claude-opus", display_name: "Claude Opus" }],
              has_more: true,
              last_id: "claude-opus",
            },
          ];
    case "/google/v1beta/models": {
      const key = headers["x-goog-api-key"];
      if (key !== GOOD_KEY) return [400, { error: { message: `API key not valid: ${key}` } }];
      const model = (id: string, method: string) => ({
        name: `models/${id}`,
        supportedGenerationMethods: [method],
      });
      return url.searchParams.get("pageToken") === "more"
        ? [200, { models: [model("gemini-2.5-flash", "generateContent")] }]
        : [
            200,
            {
              models: [model("aqa", "generateAnswer"), model("gemini-2.5-pro", "generateContent")],
              nextPageToken: "more",
            },
          ];
    }
    case "/openai/v1/models": {
      const data = ["gpt-4", "gpt-5", "gpt-5-mini", "tts-1", "text-embedding-3"].map((id, created) => ({
        id,
        created,
      }));
      return bearer ? [200, { data }] : refused;
    }
    case "/openrouter/v1/key":
      return bearer ? [200, { data: {} }] : refused;
    case "/openrouter/v1/models":
      return [200, { data: [{ id: "meta/llama" }, { id: "anthropic/claude-sonnet-4" }] }];
    case "/v1/models":
    case "/compatible/v1/models":
      return [200, { data: [{ id: "nomic-embed-text" }, { id: "llama3:8b" }, { id: "qwen3:4b" }] }];
    case "/moved/v1/models":
      return [307, {}, { location: "/elsewhere/v1/models" }];
    case "/site/v1/models":
      return [200, "A web page"];
    default:
      return [404, { error: { message: `Nothing here for ${JSON.stringify(headers)}` } }];
  }
}

/** A loopback server that lists models as each provider does, under `/{provider}`. Its errors quote the key. */
export async function catalogServer() {
  const requests: { path: string; sent: string; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const sent = JSON.stringify(request.headers);
    requests.push({ path: url.pathname, sent, body: (await request.toArray()).join("") });
    const [status, body, headers] = answer(url, request.headers);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    requests,
    /** Points every provider's usual address here, and connects none. */
    env: {
      ANTHROPIC_BASE_URL: `${url}/anthropic`,
      OPENAI_BASE_URL: `${url}/openai/v1`,
      GOOGLE_GEMINI_BASE_URL: `${url}/google`,
      OPENROUTER_BASE_URL: `${url}/openrouter/v1`,
    },
  };
}
