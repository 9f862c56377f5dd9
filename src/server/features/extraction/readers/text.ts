import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { LIMITS } from "../../../../shared/limits.ts";
import type { Extract } from "../formats.ts";

/** Text stays as it is, so that its lines keep their numbers. */
export function readText(bytes: Buffer, encoding = "utf-8"): Extract & { text: string } {
  const text = legacyHookDecode(bytes, encoding);
  const indexed = text.slice(0, LIMITS.indexing.textChars);
  const remedy = "Save it as UTF-8 and upload it again.";
  // A file may spell out the replacement character itself, and a crash leaves a few NULs in a log.
  const isGarbled = indexed.includes("\ufffd") && !bytes.includes("\ufffd");
  const nuls = indexed.length - indexed.replaceAll("\0", "").length;
  if (nuls > (isGarbled ? 0 : indexed.length / 10))
    return { text: "", error: `It holds binary data, not UTF-8 text. ${remedy}` };
  if (isGarbled)
    return { text, error: `It is not UTF-8 text, so some of its letters cannot be searched. ${remedy}` };
  return { text };
}
