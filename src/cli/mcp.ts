import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
  JSONRPCMessageSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { clientOf, findLogin, type Login, talkingTo } from "./connection.ts";

/** Gives the server's answer to a request, and nothing for a notification. */
async function forward({ url, key }: Login, message: JSONRPCMessage): Promise<JSONRPCMessage | undefined> {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${key}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify(message),
  });
  if (response.status === 202) return undefined;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error?.message ?? `${url} answered ${response.status}.`);
  return JSONRPCMessageSchema.parse(answer);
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
      const error = { code: ErrorCode.InternalError, message: (thrown as Error).message };
      if (isJSONRPCRequest(message)) await stdio.send({ jsonrpc: "2.0", id: message.id, error });
    }
  };
  await stdio.start();
}
