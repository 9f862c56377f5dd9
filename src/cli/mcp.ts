import {
  isJSONRPCErrorResponse,
  isJSONRPCRequest,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  parseJSONRPCMessage,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { clientOf, findLogin, type Login, talkingTo } from "./connection.ts";

/** Since revision 2026-07-28, a message names its revision, and HTTP repeats parts of it in headers. */
function routingHeaders(message: JSONRPCMessage): Record<string, string> {
  if (!("method" in message)) return {};
  const { _meta, name } = message.params ?? {};
  const revision = _meta?.[PROTOCOL_VERSION_META_KEY];
  if (typeof revision !== "string") return {};
  const headers = { "mcp-protocol-version": revision, "mcp-method": message.method };
  if (typeof name !== "string") return headers;
  const plain = /^[\w.-]+$/.test(name);
  return { ...headers, "mcp-name": plain ? name : `=?base64?${Buffer.from(name).toString("base64")}?=` };
}

/** Gives the server's answer to a request, and nothing for a notification. */
async function forward({ url, key }: Login, message: JSONRPCMessage): Promise<JSONRPCMessage | undefined> {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${key}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...routingHeaders(message),
    },
    body: JSON.stringify(message),
  });
  if (response.status === 202) return undefined;
  const answer = await response.json();
  // The protocol's own refusals, such as of a revision, hold what a client needs to try again.
  if (isJSONRPCErrorResponse(answer)) return answer;
  if (!response.ok) throw new Error(answer.error?.message ?? `${url} answered ${response.status}.`);
  return parseJSONRPCMessage(answer);
}

/** Relays MCP between standard input and output and the server, until the input ends. It outlasts a restart there. */
export async function relayMcp(): Promise<void> {
  const login = await findLogin();
  // A wrong address or key ends the command now, with a message that the client shows in its log.
  await talkingTo(login.url, () => clientOf(login)("GET /api/me"));
  const stdio = new StdioServerTransport();
  stdio.onerror = (error) => console.error(`coterie: ${error.message}`);
  stdio.onmessage = async (message) => {
    try {
      const answer = await talkingTo(login.url, () => forward(login, message));
      if (answer) await stdio.send(answer);
    } catch (thrown) {
      const error = { code: ProtocolErrorCode.InternalError, message: (thrown as Error).message };
      if (isJSONRPCRequest(message)) await stdio.send({ jsonrpc: "2.0", id: message.id, error });
    }
  };
  await stdio.start();
}
