import { readBody, writeBody } from "./body.ts";
import { checkBlock } from "./check.ts";
import { fenceAround, openFence } from "./fences.ts";
import { type Block, BlockError, type Fields } from "./types.ts";

/** `fields` are there whenever the YAML can be read, so that a form or a tool can mend the block. */
export type Reading = { fields?: Fields } & (
  | { block: Block; error?: undefined }
  | { block?: undefined; error: string }
);

/** Reads one block, fences included. `line` is where it starts in its page. */
export function readBlock(source: string, line = 1): Reading {
  const { body, error } = openFence(source);
  if (error) return { error };
  let fields: Fields | undefined;
  try {
    fields = readBody(body, line + 1);
    return { fields, block: checkBlock(fields) };
  } catch (thrown) {
    if (thrown instanceof BlockError) return { fields, error: thrown.message };
    throw thrown;
  }
}

export const newBlockId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => (byte % 36).toString(36)).join("");

/** A block's Markdown. Given the readable block that it replaces, it keeps that one's comments and layout. */
export const writeBlock = (fields: Fields, old?: string): string =>
  fenceAround(writeBody(fields, old && openFence(old).body));
