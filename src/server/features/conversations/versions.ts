import { z } from "zod";
import { splitLines } from "../../../shared/hunks.ts";
import { normalizeText } from "../../../shared/text.ts";
import { callsOf, type Entry, type Shown } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Context } from "../operation.ts";

const LineEdit = z
  .object({ startLine: z.number(), endLine: z.number().optional(), content: z.string() })
  .transform((edit) => ({ ...edit, endLine: edit.endLine ?? edit.startLine }));

const shownOf = (entry: Entry, pageId: unknown): Shown | undefined =>
  entry.role === "assistant" ? undefined : entry.shown?.find((shown) => shown.pageId === pageId);

/** The text that the model takes a page to have: what it was last shown, plus its own writes. */
function viewOf(entries: Entry[], pageId: unknown): { version: string; whole: boolean } | undefined {
  let view: { version: string; whole: boolean } | undefined;
  for (const { version, how } of entries.flatMap((entry) => shownOf(entry, pageId) ?? [])) {
    if (how === "written") view &&= { ...view, version };
    else if (how === "patched") view &&= { version, whole: false };
    else view = { version, whole: how === "whole" || (view?.version === version && view.whole) };
  }
  return view;
}

function refuse(message: string): never {
  throw new Refusal("invalid", `Nothing was written. ${message}`);
}

/** Renumbers a line edit for the edits made before it in the same step, which all count lines in `base`. */
function shift(edit: z.output<typeof LineEdit>, earlier: unknown[], base: string): object {
  const total = splitLines(base).length;
  const end = ({ endLine }: typeof edit): number => Math.min(endLine, total);
  let by = 0;
  for (const input of earlier) {
    const other =
      LineEdit.safeParse(input).data ?? refuse("An earlier call in this step rewrote the whole page.");
    if (edit.startLine > end(other))
      by += splitLines(normalizeText(other.content)).length - (end(other) - other.startLine + 1);
    else if (end(edit) >= other.startLine)
      refuse(
        `These lines overlap lines ${other.startLine} to ${other.endLine} of an earlier call in this step.`,
      );
  }
  const appends = edit.startLine === total + 1 && edit.endLine === edit.startLine;
  return { startLine: edit.startLine + by, endLine: (appends ? total : edit.endLine) + by };
}

/** The input of a write to a page's text, with the version that the model based it on. */
export async function withBaseVersion(
  { documents }: Context,
  transcript: Entry[],
  input: Record<string, unknown>,
  byLines: boolean,
): Promise<object> {
  const { pageId } = input;
  if (input.content === undefined || typeof pageId !== "string") return input;
  const step = transcript.findLastIndex((entry) => entry.role === "assistant");
  const view =
    viewOf(transcript.slice(0, step), pageId) ??
    refuse("Read the page with read_page, and make this call once you have seen the result.");

  let baseVersion = view.version;
  const earlier: unknown[] = [];
  for (const [index, result] of transcript.slice(step + 1).entries()) {
    const shown = shownOf(result, pageId);
    if (shown?.how === "written") earlier.push(callsOf(transcript[step])[index]?.input);
    else if (shown?.how === "patched")
      refuse("An earlier call in this step changed a block of this page. Read the page again first.");
    else if (shown && shown.version !== baseVersion)
      refuse("An earlier result in this step shows the page as it is now. Make the change on that text.");
    baseVersion = shown?.version ?? baseVersion;
  }

  if (!byLines && !view.whole)
    refuse("You have seen only part of this page. Read all of it first, or use replace_lines.");
  const edit = byLines && LineEdit.safeParse(input).data;
  if (!edit || earlier.length === 0) return { ...input, baseVersion };
  return { ...input, ...shift(edit, earlier, await documents.textOf(pageId, view.version)), baseVersion };
}

/** The input of a write to a block. It needs no read; after one, it must not undo what people have done since. */
export function withBlockBase(transcript: Entry[], input: Record<string, unknown>): object {
  const step = transcript.findLastIndex((entry) => entry.role === "assistant");
  // What this step reads, the model has not seen yet.
  const known = transcript.filter(
    (entry, index) =>
      index < step || ["written", "patched"].includes(shownOf(entry, input.pageId)?.how ?? ""),
  );
  return { ...input, baseVersion: viewOf(known, input.pageId)?.version };
}
