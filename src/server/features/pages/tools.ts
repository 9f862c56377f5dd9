import { z } from "zod";
import { splitLines } from "../../../shared/hunks.ts";
import { hasText } from "../../../shared/page-types.ts";
import { Page, PageType } from "../../../shared/pages.ts";
import { normalizeText } from "../../../shared/text.ts";
import { Refusal } from "../../platform/errors.ts";
import { Id, Title } from "../fields.ts";
import { fileTextCaveat } from "../library/file-text.ts";
import { type Context, operation } from "../operation.ts";
import { TEXT_SOURCES } from "../search/sources.ts";
import { Problems, problemsOf } from "../studies/compiling.ts";
import { describePage } from "./describe.ts";
import { requirePage } from "./queries.ts";
import { changeText } from "./text.ts";
import { changeTree, movePage, renamePage } from "./tree.ts";

/** About 15,000 tokens. A read past this stops at a line's end and says how to go on. */
const READ_CHARS = 60_000;

const Line = z.number().int().min(1);
const BaseVersion = z.string().describe("The version that came with the text you changed.");
const Edited = z.object({
  id: z.string(),
  title: z.string(),
  version: z.string().optional().describe("Names the text as you left it: the base of your next write."),
  problems: Problems,
});

export function numberLines(
  text: string,
  first: number,
  last = Number.POSITIVE_INFINITY,
): { content: string; totalLines: number; complete: boolean; note?: string } {
  const lines = splitLines(text);
  if (first > Math.max(lines.length, 1) || last < first) {
    throw new Refusal("invalid", `The page has ${lines.length} lines, so there are none in that range.`);
  }
  let content = "";
  let next = first;
  for (const line of lines.slice(first - 1, last)) {
    if (content && content.length + line.length > READ_CHARS) break;
    content += `${next++}\t${line}`;
  }
  const clipped = content.length > 2 * READ_CHARS;
  const stopped = next <= Math.min(last, lines.length);
  const notes = [
    clipped && `Line ${first} is too long to show whole.`,
    stopped && `Read on with lineStart ${next}.`,
  ].filter(Boolean);
  return {
    content: clipped ? content.slice(0, READ_CHARS).toWellFormed() : content,
    totalLines: lines.length,
    complete: first === 1 && next > lines.length && !clipped,
    note: notes.join(" ") || undefined,
  };
}

function replaceLines(base: string, startLine: number, endLine: number, content: string): string {
  const lines = splitLines(base);
  if (
    startLine > lines.length + 1 ||
    endLine < startLine - 1 ||
    endLine > Math.max(lines.length, startLine)
  ) {
    throw new Refusal(
      "invalid",
      `Lines ${startLine} to ${endLine} are not in the page, which had ${lines.length} lines when you read it.`,
    );
  }
  const head = lines.slice(0, startLine - 1).join("");
  const tail = lines.slice(endLine).join("");
  if (!content) return head + tail;
  const opening = head && !head.endsWith("\n") ? "\n" : "";
  const closing = !content.endsWith("\n") && (tail || base.endsWith("\n")) ? "\n" : "";
  return head + opening + content + closing + tail;
}

function rename(context: Context, pageId: string, title: string): Promise<void> {
  return changeTree(context, async (tree) =>
    renamePage(tree, await requirePage(tree, pageId, "editor"), title),
  );
}

async function edited(context: Context, id: string, version?: string): Promise<z.infer<typeof Edited>> {
  const page = await requirePage(context, id, "editor");
  return { id, title: page.title, version, ...(await problemsOf(context, page)) };
}

export const PageLines = z.object({
  id: z.string(),
  driveId: z.string(),
  title: z.string(),
  type: PageType,
  path: z.string(),
  version: z.string().optional(),
  totalLines: z.number().optional(),
  complete: z.boolean().optional().describe("Whether this is the whole text."),
  note: z.string().optional(),
  problems: Problems,
  content: z.string().optional(),
});

export async function readLines(
  context: Context,
  { pageId, lineStart, lineEnd }: { pageId: string; lineStart: number; lineEnd?: number | undefined },
): Promise<z.infer<typeof PageLines>> {
  const { id, driveId, title, type, path } = await describePage(context, pageId);
  const page = { id, driveId, title, type, path };
  const source = TEXT_SOURCES[type];
  if (!source) return { ...page, note: `A ${type} has no text. list_pages shows what is under it.` };
  if (!hasText(type)) {
    // Before the text, so that one which is read in between is never called whole.
    const caveat = type === "FILE" ? await fileTextCaveat(context.db, id) : undefined;
    const lines = numberLines(await source(context.db, id), lineStart, lineEnd);
    if (!caveat) return { ...page, ...lines };
    return { ...page, ...lines, complete: false, note: [caveat, lines.note].join(" ").trim() };
  }
  const { text, version } = await context.documents.read(pageId);
  return { ...page, version, ...(await problemsOf(context, page)), ...numberLines(text, lineStart, lineEnd) };
}

export const pageTools = [
  operation({
    name: "read_page",
    description:
      "Reads a page. Each line of a document comes after its number and a tab, which are not part of the text. Lines count from 1 and ranges are inclusive. Read a page before you change it.",
    group: "read",
    effect: "read",
    route: "GET /api/pages/{pageId}/lines",
    input: z.object({ pageId: Id, lineStart: Line.default(1), lineEnd: Line.optional() }),
    output: PageLines,
    handler: readLines,
  }),
  operation({
    name: "update_page",
    description:
      "Replaces a document's whole text, or a page's title. Read the whole page first, and send the text without line numbers. What people typed since your read is kept. For a small change, use replace_lines.",
    group: "write",
    effect: "write",
    route: "PUT /api/pages/{pageId}/text",
    input: z.object({
      pageId: Id,
      title: Title.optional(),
      content: z.string().optional(),
      baseVersion: BaseVersion.optional(),
    }),
    output: Edited,
    async handler(context, { pageId, title, content, baseVersion }) {
      let version: string | undefined;
      if (content !== undefined) {
        if (baseVersion === undefined)
          throw new Refusal("invalid", "content needs baseVersion: read the page first.");
        version = (await changeText(context, pageId, { baseVersion, edit: () => content })).view;
      }
      if (title !== undefined) await rename(context, pageId, title);
      return edited(context, pageId, version);
    },
  }),
  operation({
    name: "replace_lines",
    description:
      "Replaces lines startLine to endLine of a document with content. Line numbers are those of your last read, shifted by your own writes since; what people typed meanwhile is kept and does not shift them. Empty content deletes the lines. To insert before a line, give endLine = startLine - 1; to append, startLine = totalLines + 1.",
    group: "write",
    effect: "write",
    route: "PATCH /api/pages/{pageId}/lines",
    input: z.object({
      pageId: Id,
      startLine: Line,
      endLine: z.number().int().min(0).optional().describe("Inclusive; startLine when absent."),
      content: z.string(),
      baseVersion: BaseVersion,
    }),
    output: Edited,
    async handler(context, { pageId, startLine, endLine = startLine, content, baseVersion }) {
      const edit = (base: string): string => replaceLines(base, startLine, endLine, normalizeText(content));
      return edited(context, pageId, (await changeText(context, pageId, { baseVersion, edit })).view);
    },
  }),
  operation({
    name: "rename_page",
    description: "Gives a page a new title. Links to it keep working.",
    group: "write",
    effect: "write",
    route: "POST /api/pages/{pageId}/rename",
    input: z.object({ pageId: Id, title: Title }),
    output: Page,
    async handler(context, { pageId, title }) {
      await rename(context, pageId, title);
      return describePage(context, pageId);
    },
  }),
  operation({
    name: "move_page",
    description:
      "Moves a page, with everything under it, into parentId, or with none to the top of its drive. It takes on the access of its new place.",
    group: "write",
    effect: "write",
    route: "POST /api/pages/{pageId}/move",
    input: z.object({
      pageId: Id,
      parentId: Id.nullable().default(null),
      beforeId: Id.optional().describe("The sibling to go before; last when absent."),
    }),
    output: Page,
    async handler(context, { pageId, ...move }) {
      await changeTree(context, async (tree) =>
        movePage(tree, await requirePage(tree, pageId, "editor"), move),
      );
      return describePage(context, pageId);
    },
  }),
] as const;
