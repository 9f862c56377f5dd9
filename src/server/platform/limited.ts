import type { Readable } from "node:stream";
import { Refusal } from "./errors.ts";

export function checkBytes(bytes: number, maxBytes: number, what: string): void {
  if (bytes > maxBytes)
    throw new Refusal("too_large", `${what} may hold at most ${maxBytes.toLocaleString("en")} bytes.`);
}

/** A stream's bytes, refused as soon as there are too many. The stream is left open, so that the refusal can be sent. */
export async function* limited(stream: Readable, maxBytes: number, what: string): AsyncGenerator<Buffer> {
  let total = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    total += chunk.length;
    checkBytes(total, maxBytes, what);
    yield chunk;
  }
}

/** A request's body, refused before it is read if it declares too many bytes. */
export function limitedBody(
  request: { body: Readable; header(name: string): string | undefined },
  maxBytes: number,
  what: string,
): AsyncGenerator<Buffer> {
  checkBytes(Number(request.header("content-length") ?? 0), maxBytes, what);
  return limited(request.body, maxBytes, what);
}
