import { z } from "zod";
import type { Tool } from "../features/operation.ts";
import { numberLines } from "../features/pages/tools.ts";
import { Refusal } from "../platform/errors.ts";

/** Ends the version of a text that the client has seen only some of. No session remembers that, so the version does. */
const PART = "~part";

const Versioned = z.looseObject({ version: z.string(), complete: z.boolean().optional() });

/** Runs a call, and keeps a model that has read part of a document from replacing all of it. */
export async function withPartialReads(
  tool: Tool,
  given: Record<string, unknown>,
  call: (baseVersion: unknown) => Promise<unknown>,
): Promise<unknown> {
  const { baseVersion, content } = given;
  const isPartial = typeof baseVersion === "string" && baseVersion.endsWith(PART);
  if (isPartial && tool.name === "update_page" && typeof content === "string") {
    throw new Refusal(
      "invalid",
      "You have read only part of this page, and content would replace all of it. Use replace_lines, or read the whole page first.",
    );
  }
  const output = await call(isPartial ? baseVersion.slice(0, -PART.length) : (baseVersion ?? undefined));
  const page = Versioned.safeParse(output).data;
  return page && (isPartial || page.complete === false) ? { ...page, version: page.version + PART } : output;
}

const Conflict = z.object({ content: z.string(), version: z.string() });

/** A conflict brings the current text as read_page would give it, so that the next write can follow at once. */
export function conflictOf({ code, message, details }: Refusal): object | undefined {
  const conflict = Conflict.safeParse(details).data;
  if (!conflict) return undefined;
  const current = numberLines(conflict.content, 1);
  return { error: { code, message, version: conflict.version + (current.complete ? "" : PART), ...current } };
}
