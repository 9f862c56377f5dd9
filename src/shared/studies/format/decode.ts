import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** A file's text: UTF-8, or UTF-16 with a byte order mark. Guessing at any other would garble a study. */
export function decodeFile(bytes: Uint8Array, name: string): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch {
    // Worded below.
  }
  throw new Error(`${name} is not UTF-8 text. Save it as UTF-8.`);
}
