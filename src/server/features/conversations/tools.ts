import type { JSONSchema7, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { z } from "zod";
import type { Entry, Result, Shown } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import type { AgentTool, Context } from "../operation.ts";
import { numberLines } from "../pages/tools.ts";
import type { Answerer } from "./kind.ts";
import { withBaseVersion, withBlockBase } from "./versions.ts";

/** About 25,000 tokens. */
const RESULT_CHARS = 90_000;

/** A bucket is a drive, under the name that the library uses. */
const DRIVE_FIELDS = ["driveId", "bucketId"] as const;

const takes = (tool: AgentTool, field: string): boolean => field in tool.input.shape;
const definitions = new WeakMap<AgentTool, LanguageModelV3FunctionTool>();

/** An operation as a model is offered it: without what the runtime supplies. */
export function defineTool(tool: AgentTool): LanguageModelV3FunctionTool {
  const known = definitions.get(tool);
  if (known) return known;
  const { baseVersion: _, ...shape } = tool.input.shape;
  for (const field of DRIVE_FIELDS)
    if (shape[field]) shape[field] = z.string().optional().describe("Your own drive when absent.");
  const { $schema: __, ...schema } = z.toJSONSchema(z.object(shape), {
    io: "input",
    unrepresentable: "any",
    // Gemini's schemas have no `oneOf`. Zod gives it only to alternatives that exclude each other anyway.
    override({ jsonSchema }) {
      if (!jsonSchema.oneOf) return;
      jsonSchema.anyOf = jsonSchema.oneOf;
      delete jsonSchema.oneOf;
    },
  });
  const together = takes(tool, "startLine")
    ? " Calls made together in one step all count the same lines."
    : "";
  const definition: LanguageModelV3FunctionTool = {
    type: "function",
    name: tool.name,
    description: tool.description + together,
    inputSchema: schema as JSONSchema7,
  };
  definitions.set(tool, definition);
  return definition;
}

/**
 * Models send null for what they mean to leave out, and guess at names. A guess that was dropped would have a
 * write do something else, such as move a page to the top of its drive, so there it is refused.
 */
export function argumentsOf(tool: AgentTool, given: object | null): Record<string, unknown> {
  const fields: Record<string, z.ZodType | undefined> = tool.input.shape;
  const entries = Object.entries({ ...given }).filter(
    ([name, value]) => name !== "baseVersion" && (value !== null || fields[name]?.safeParse(null).success),
  );
  const unknown = entries.find(([name]) => !takes(tool, name));
  if (unknown && tool.effect !== "read") {
    const names = Object.keys(fields).filter((name) => name !== "baseVersion");
    throw new Refusal(
      "invalid",
      `Nothing was run: ${tool.name} has no "${unknown[0]}". It takes ${names.join(", ")}.`,
    );
  }
  return Object.fromEntries(entries);
}

/** A model's arguments with what the runtime supplies: the drive, and the version that a write is based on. */
export async function completeInput(
  context: Context,
  tool: AgentTool,
  given: unknown,
  { defaults, transcript }: { defaults: Answerer["defaults"]; transcript: Entry[] },
): Promise<object> {
  if (typeof given !== "object")
    throw new Refusal("invalid", "The arguments are not a valid JSON object. Nothing was run.");
  const input = argumentsOf(tool, given);
  for (const field of DRIVE_FIELDS.filter((name) => takes(tool, name) && !input[name])) {
    const parent = context.db.selectFrom("pages").select("driveId");
    const { parentId } = input;
    // A new page's parent says where it goes, not what it searches.
    const holdsParent = takes(tool, "parentId") && (field === "driveId" || !takes(tool, "driveId"));
    const found = typeof parentId === "string" && /^\w+$/.test(parentId) && holdsParent;
    input[field] =
      (found && (await parent.where("id", "=", parentId).executeTakeFirst())?.driveId) ||
      defaults[tool.group === "search" ? "bucketId" : field];
  }
  if (!takes(tool, "baseVersion")) return input;
  if (tool.group === "blocks") return withBlockBase(transcript, input);
  return withBaseVersion(context, transcript, input, takes(tool, "startLine"));
}

const Versioned = z.object({ id: z.string(), version: z.string(), complete: z.boolean().optional() });

/** Versions mean nothing to a model. */
const withoutVersion = (key: string, value: unknown): unknown => (key === "version" ? undefined : value);

/** A result that is too long shows no version whole. */
function capped(value: unknown, shown: Shown | undefined): Result {
  const text = JSON.stringify(value, withoutVersion);
  if (text.length <= RESULT_CHARS) return { text, shown: shown && [shown] };
  const note =
    "This result is too long to show whole. Ask for less: a range of lines, a lower limit or a narrower query.";
  return {
    text: JSON.stringify({ note, start: text.slice(0, RESULT_CHARS / 2).toWellFormed() }),
    shown: shown && [{ ...shown, how: "part" }],
  };
}

export function resultOf(tool: AgentTool, output: unknown): Result {
  const page = Versioned.safeParse(output).data;
  if (!page) return capped(output, undefined);
  // A write that needs no base has made a new page, all of whose text the model has just written.
  const how = takes(tool, "baseVersion")
    ? tool.group === "blocks"
      ? "patched"
      : "written"
    : page.complete || tool.effect !== "read"
      ? "whole"
      : "part";
  return capped(output, { pageId: page.id, version: page.version, how });
}

const Conflict = z.object({ content: z.string(), version: z.string(), pageId: z.string() });

/** A conflict brings the current text, which counts as a new read if all of it can be shown. */
export function resultOfRefusal(refusal: Refusal, input: unknown): Result {
  const { code, message, details } = refusal;
  const conflict = Conflict.safeParse({ ...(typeof input === "object" && input), ...details }).data;
  if (!conflict) return { ...capped(refusal.toJSON(), undefined), failed: true };
  const { pageId, version } = conflict;
  const current = numberLines(conflict.content, 1);
  const whole = capped({ error: { code, message, ...current } }, { pageId, version, how: "whole" });
  if (current.complete && whole.shown?.[0]?.how === "whole") return { ...whole, failed: true };
  return {
    text: JSON.stringify({ error: { code, message: `${message} Read it again first.` } }),
    failed: true,
  };
}

/** A call's input or output for people to glance at. The model's transcript has all of it. */
export function abridge(value: unknown, depth = 0): unknown {
  if (typeof value === "string")
    return value.length > 2000 ? `${value.slice(0, 2000).toWellFormed()}…` : value;
  if (typeof value !== "object" || value === null) return value;
  if (depth > 8) return "…";
  if (Array.isArray(value)) return value.slice(0, 50).map((item) => abridge(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, abridge(item, depth + 1)]));
}
