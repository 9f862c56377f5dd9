import { ReadableStream } from "node:stream/web";
import type { Blobs, ByteRange } from "../../platform/blobs.ts";
import type { Http } from "../operation.ts";
import type { FileVersion } from "./store.ts";

/** Types that a browser shows in place. Everything else is saved. */
const SHOWN = /^(image\/|audio\/|video\/|text\/plain$|application\/pdf$)/;

/** Opened on its own, a file gets an origin of its own, runs no script and loads nothing. */
const SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'";
/** Browsers' PDF viewers are isolated already, and some do not start in a sandbox. */
const PDF_POLICY = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'";

export function disposition(kind: "inline" | "attachment", name: string): string {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  return `${kind}; filename="${name.replace(/[^ -~]|["\\%]/g, "_")}"; filename*=UTF-8''${encoded}`;
}

/** A response that pulls its bytes only as fast as the client takes them. */
export const streamed = (
  chunks: AsyncIterable<Uint8Array>,
  headers: Record<string, string>,
  status = 200,
): Response => new Response(ReadableStream.from(chunks) as BodyInit, { status, headers });

/** The one range asked for. As HTTP allows, a header with several, or a malformed one, asks for everything. */
function rangeOf(header: string | undefined, size: number): ByteRange | "unsatisfiable" | undefined {
  const [, from, to] = /^bytes=(\d*)-(\d*)$/i.exec(header ?? "") ?? [];
  if ((!from && !to) || (from && to && Number(to) < Number(from))) return undefined;
  const start = from ? Number(from) : Math.max(0, size - Number(to));
  const end = from && to ? Math.min(Number(to), size - 1) : size - 1;
  return start < size ? { start, end } : "unsatisfiable";
}

/** Waits for the first chunk, so that bytes which cannot be read give an error instead of a cut-off answer. */
export async function begun(chunks: AsyncIterable<Uint8Array>): Promise<AsyncIterable<Uint8Array>> {
  const iterator = chunks[Symbol.asyncIterator]();
  const waiting = [await iterator.next()];
  return {
    [Symbol.asyncIterator]: () => ({
      next: async () => waiting.pop() ?? iterator.next(),
      return: async () => iterator.return?.() ?? { done: true, value: undefined },
    }),
  };
}

export async function fileResponse(
  { blobs, http }: { blobs: Blobs; http: Http },
  { blobKey, mediaType, size, sha256 }: FileVersion,
  request: { name: string; download: boolean },
): Promise<Response> {
  const caching = {
    etag: `"${sha256}"`,
    "accept-ranges": "bytes",
    // Kept by the browser, but access is checked again on every use.
    "cache-control": "private, no-cache",
    // A 304's headers replace the kept ones, so without this the app's own policy would lift the sandbox.
    "content-security-policy": mediaType === "application/pdf" ? PDF_POLICY : SANDBOX,
  };
  if (http.header("if-none-match")?.includes(caching.etag))
    return new Response(null, { status: 304, headers: caching });
  const isSameFile = (http.header("if-range") ?? caching.etag) === caching.etag;
  const range = isSameFile ? rangeOf(http.header("range"), size) : undefined;
  if (range === "unsatisfiable")
    return new Response(null, { status: 416, headers: { ...caching, "content-range": `bytes */${size}` } });
  // The app trusts scripts from its own origin, so an upload is never served as one.
  const type = /(java|ecma|j|live)script/.test(mediaType) ? "text/plain" : mediaType;
  const headers = {
    ...caching,
    "content-type": type === "text/plain" ? "text/plain; charset=utf-8" : type,
    "content-length": String(range ? range.end - range.start + 1 : size),
    ...(range && { "content-range": `bytes ${range.start}-${range.end}/${size}` }),
    "content-disposition": disposition(
      SHOWN.test(mediaType) && !request.download ? "inline" : "attachment",
      request.name,
    ),
  };
  const status = range ? 206 : 200;
  if (http.method === "HEAD") return new Response(null, { status, headers });
  const chunks = await begun(blobs.read(blobKey, range));
  if (!http.hasLeft()) return streamed(chunks, headers, status);
  // Nobody would read the stream, or cancel it.
  await chunks[Symbol.asyncIterator]().return?.();
  return new Response(null, { status });
}
