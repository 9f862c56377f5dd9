import {
  type CallToolRequestParams,
  type CallToolResult,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { type Actor, barred } from "../access/actor.ts";
import { argumentsOf } from "../features/conversations/tools.ts";
import { type Context, invoke, type Tool } from "../features/operation.ts";
import { asRefusal } from "../http/failures.ts";
import { jsonSchema } from "../http/schemas.ts";
import { ASK_AGENT, askEitherWay, eitherWay } from "./ask.ts";
import { conflictOf, withPartialReads } from "./versions.ts";

const definitions = new WeakMap<Tool, McpTool>();

function define(tool: Tool): McpTool {
  const { name, effect } = tool;
  const { description, input } = name === ASK_AGENT ? eitherWay(tool) : tool;
  const definition = {
    name,
    description,
    inputSchema: jsonSchema(input, "input") as McpTool["inputSchema"],
    annotations: {
      readOnlyHint: effect === "read",
      destructiveHint: effect === "destructive",
      openWorldHint: false,
    },
  };
  definitions.set(tool, definition);
  return definition;
}

/** The tools that a key's scopes allow. */
export function listTools(actor: Actor, tools: readonly Tool[]): McpTool[] {
  return tools.flatMap((tool) => {
    const definition = definitions.get(tool) ?? define(tool);
    if (tool.name !== ASK_AGENT) return barred(actor, tool.group, tool.effect) ? [] : definition;
    if (!actor.keyScopes?.includes("agent:run")) return [];
    // The agent that is asked can do what the key can, short of what needs a confirm card.
    const readOnlyHint = !actor.keyScopes.includes("write");
    return { ...definition, annotations: { ...definition.annotations, readOnlyHint } };
  });
}

const Fields = z.record(z.string(), z.unknown());

/** A refusal is a result, so that the model reads it and can put its call right. */
export async function callTool(
  context: Context,
  tools: readonly Tool[],
  { name, arguments: given = {} }: CallToolRequestParams,
): Promise<CallToolResult> {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool called "${name}".`);
  try {
    const output = await (name === ASK_AGENT
      ? askEitherWay(context, tool, given)
      : withPartialReads(tool, given, (baseVersion) =>
          invoke(tool, context, { ...argumentsOf(tool, given), baseVersion }),
        ));
    const content = [{ type: "text" as const, text: JSON.stringify(output) }];
    return { content, structuredContent: Fields.safeParse(output).data };
  } catch (error) {
    const refusal = asRefusal(error, context.log);
    const text = JSON.stringify(conflictOf(refusal) ?? refusal);
    return { content: [{ type: "text", text }], isError: true };
  }
}
