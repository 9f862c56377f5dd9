import {
  isJSONRPCRequest,
  ProtocolErrorCode,
  type StandardSchemaV1Sync,
  specTypeSchemas,
} from "@modelcontextprotocol/server";
import { z } from "zod";

/** The requests that this server answers and that have parameters to get wrong. */
const REQUESTS = new Map<string, StandardSchemaV1Sync>([
  ["initialize", specTypeSchemas.InitializeRequest],
  ["ping", specTypeSchemas.PingRequest],
  ["logging/setLevel", specTypeSchemas.SetLevelRequest],
  ["tools/list", specTypeSchemas.ListToolsRequest],
  ["tools/call", specTypeSchemas.CallToolRequest],
]);

const rpcError = (code: ProtocolErrorCode, message: string, id: string | number | null = null): Response =>
  Response.json({ jsonrpc: "2.0", id, error: { code, message } }, { status: id === null ? 400 : 200 });

/** The message in a body, or the answer to one that is malformed, which the SDK would call an internal error. */
export function readMessage(body: string): unknown {
  let message: unknown;
  try {
    message = JSON.parse(body);
  } catch {
    return rpcError(ProtocolErrorCode.ParseError, "The body is not valid JSON.");
  }
  // The protocol has dropped batches, and all the answers of one would be in memory together.
  if (Array.isArray(message))
    return rpcError(ProtocolErrorCode.InvalidRequest, "Send one message in each request.");
  if (!isJSONRPCRequest(message)) return message;
  const { issues } = REQUESTS.get(message.method)?.["~standard"].validate(message) ?? {};
  return issues
    ? rpcError(ProtocolErrorCode.InvalidParams, z.prettifyError({ issues }), message.id)
    : message;
}
