import { findFences } from "../../../shared/blocks/page.ts";
import { replaceRanges } from "./markdown.ts";

/**
 * An import makes new ids, so in an export a block names a page as `~(../Notes.md)` and its own drive as `~(/)`.
 * That form is plain text wherever an id can stand in YAML, and nothing else in the block changes.
 */
export const OWN_DRIVE = "/";

function inBlocks(text: string, pattern: RegExp, swap: (found: string, inner: string) => string): string {
  const changes = findFences(text).map((fence) => ({ ...fence, text: fence.source.replace(pattern, swap) }));
  return replaceRanges(text, changes);
}

export const idsToPaths = (text: string, pathOf: (id: string) => string | undefined): string =>
  inBlocks(text, /\b([a-z\d]{20})\b/g, (id) => {
    const path = pathOf(id);
    return path === undefined ? id : `~(${path})`;
  });

export const pathsToIds = (text: string, idOf: (path: string) => string | undefined): string =>
  inBlocks(text, /~\(([^()\s]{1,10000})\)/g, (found, path) => idOf(path) ?? found);
