import type { Readable } from "node:stream";
import { Refusal } from "./errors.ts";

/** A stream's bytes, refused as soon as there are too many. The stream is left open, so that the refusal can be sent. */
export async function* limited(stream: Readable, maxBytes: number, what: string): AsyncGenerator<Buffer> {
  let total = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    total += chunk.length;
    if (total > maxBytes)
      throw new Refusal("too_large", `${what} may hold at most ${maxBytes.toLocaleString("en")} bytes.`);
    yield chunk;
  }
}
