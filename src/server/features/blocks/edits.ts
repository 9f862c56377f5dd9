import { readBody } from "../../../shared/blocks/body.ts";
import { openFence } from "../../../shared/blocks/fences.ts";
import { blockShape, blockType, entryOf } from "../../../shared/blocks/grammar.ts";
import { insertAt, type PageBlock, readPage, removeFrom, TOO_MANY } from "../../../shared/blocks/page.ts";
import { newBlockId, readBlock, writeBlock } from "../../../shared/blocks/read.ts";
import { BlockError, type Fields } from "../../../shared/blocks/types.ts";
import { normalizeText } from "../../../shared/text.ts";
import { Refusal } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { changeText, requireDocument } from "../pages/text.ts";
import { adding, changing, type Merger, offsetOf, type Place, removing } from "./merges.ts";
import type { BlockEdit } from "./schemas.ts";
import { about, requireTarget } from "./targets.ts";

const NOT_WRITTEN = "Nothing was written.";
const ATTEMPTS = 5;

function fieldsOf(given: Fields | string): Fields {
  try {
    return typeof given === "string" ? readBody(normalizeText(given)) : given;
  } catch (error) {
    throw error instanceof BlockError ? new Refusal("invalid", `${NOT_WRITTEN} ${error.message}`) : error;
  }
}

export interface Target {
  pageId: string;
  /** Without it, the change is made to the current text. */
  baseVersion?: string | undefined;
}

function noBlock(blockId: string | undefined): never {
  throw new Refusal(
    "not_found",
    `The page as you last saw it has no block "${blockId}". get_page lists them.`,
  );
}

/** Where a block's fence is wrong, its range holds other text or leaves out some of its own. */
function wholeBlock(text: string, blockId: string): PageBlock {
  const block = readPage(text).find(({ id }) => id === blockId) ?? noBlock(blockId);
  const { error } = openFence(block.source);
  if (error) throw new Refusal("invalid", `${NOT_WRITTEN} ${error} Mend it with replace_lines.`);
  return block;
}

async function readBase(
  context: Context,
  { pageId, baseVersion }: Target,
): Promise<{ text: string; version: string }> {
  if (baseVersion === undefined) return context.documents.read(pageId);
  return { text: await context.documents.textOf(pageId, baseVersion), version: baseVersion };
}

export async function requireBlock(context: Context, target: Target, blockId: string): Promise<PageBlock> {
  return wholeBlock((await readBase(context, target)).text, blockId);
}

async function editBlocks(
  context: Context,
  target: Target,
  edit: (text: string, driveId: string) => Promise<{ text: string; blockId: string; merge: Merger }>,
): Promise<BlockEdit> {
  const { id, title, driveId } = await requireDocument(context, target.pageId, "editor");
  for (let attempt = 1; ; attempt++) {
    const base = await readBase(context, target);
    const { text, blockId, merge } = await edit(base.text, driveId);
    try {
      const { view } = await changeText(context, id, { baseVersion: base.version, edit: () => text, merge });
      return { id, title, blockId, version: view };
    } catch (error) {
      // A caller who named no version meant whatever is current, which has just changed.
      const raced = error instanceof Refusal && error.code === "conflict" && target.baseVersion === undefined;
      if (!raced || attempt === ATTEMPTS) throw error;
    }
  }
}

/** The Markdown of a block that is well formed, and that newly names only what the actor can open. */
async function checkedSource(
  context: Context,
  pageId: string,
  given: Fields,
  old?: PageBlock,
): Promise<string> {
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ""));
  const source = writeBlock(fields, old?.fields && old.source);
  const { block, error } = readBlock(source);
  if (!block) throw new Refusal("invalid", `${NOT_WRITTEN} ${error}`);
  const isNew = (name: string): boolean => fields[name] !== old?.fields?.[name];
  if ("bucketId" in block && block.bucketId && isNew("bucketId"))
    await requireDrive(context, block.bucketId).catch(about("bucketId"));
  if ((block.type === "media" && isNew("fileId")) || (block.type === "embed" && isNew("pageId")))
    await requireTarget(context, pageId, block);
  return source;
}

/** Puts the id and the type first, and stores the bucket in a block that searches one. */
function completed(id: string, { type, ...fields }: Fields, bucketId: string): Fields {
  const bucket = blockShape(type)?.fields.bucketId && !fields.bucketId ? { bucketId } : {};
  return Object.assign({ id, type: blockType(type) }, fields, { id }, bucket);
}

interface Addition extends Place {
  block: Fields | string;
  bucketId?: string | undefined;
}

export function addBlock(context: Context, input: Target & Addition): Promise<BlockEdit> {
  const { pageId, bucketId, afterBlockId, beforeBlockId } = input;
  const block = fieldsOf(input.block);
  if (afterBlockId && beforeBlockId)
    throw new Refusal("invalid", "Give afterBlockId or beforeBlockId, not both.");
  return editBlocks(context, input, async (base, driveId) => {
    const blocks = readPage(base);
    const blockId = typeof block.id === "string" && block.id ? block.id : newBlockId();
    if (blocks.some(({ id }) => id === blockId))
      throw new Refusal("invalid", `${NOT_WRITTEN} id: the page has a block with this id. Leave it out.`);
    const source = await checkedSource(context, pageId, completed(blockId, block, bucketId ?? driveId));
    const at = offsetOf(base, input) ?? noBlock(beforeBlockId ?? afterBlockId);
    const text = insertAt(base, at, source);
    const after = readPage(text);
    if (after.at(-1)?.isOverLimit) throw new Refusal("too_large", `${NOT_WRITTEN} ${TOO_MANY}`);
    if (after.some((added) => added.id === blockId && added.block))
      return { text, blockId, merge: adding(blockId, source, input) };
    throw new Refusal(
      "invalid",
      `${NOT_WRITTEN} A code fence or a comment above that place is never closed.`,
    );
  });
}

export function updateBlock(
  context: Context,
  input: Target & Pick<Addition, "block" | "bucketId"> & { blockId: string },
): Promise<BlockEdit> {
  const { pageId, blockId, bucketId } = input;
  const block = fieldsOf(input.block);
  return editBlocks(context, input, async (base, driveId) => {
    const old = wholeBlock(base, blockId);
    const type = block.type || old.fields?.type;
    const known = blockShape(type)?.fields ?? {};
    const kept = Object.entries(old.fields ?? {}).filter(([name]) => entryOf(known, name));
    // A block that had no bucket goes on searching its page's drive.
    const bucket = old.block && "bucketId" in old.block ? driveId : (bucketId ?? driveId);
    const fields = completed(blockId, { ...Object.fromEntries(kept), ...block, type }, bucket);
    const source = await checkedSource(context, pageId, fields, old);
    return {
      text: base.slice(0, old.from) + source + base.slice(old.to),
      blockId,
      merge: changing(old, source),
    };
  });
}

export function deleteBlock(context: Context, input: Target & { blockId: string }): Promise<BlockEdit> {
  const { blockId } = input;
  return editBlocks(context, input, async (base) => {
    const old = wholeBlock(base, blockId);
    return { text: removeFrom(base, old), blockId, merge: removing(old) };
  });
}
