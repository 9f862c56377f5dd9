import { ReadableStream } from "node:stream/web";
import type { Blobs } from "../../platform/blobs.ts";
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
export const streamed = (chunks: AsyncIterable<Uint8Array>, headers: Record<string, string>): Response =>
  new Response(ReadableStream.from(chunks) as BodyInit, { headers });

export function fileResponse(
  blobs: Blobs,
  { blobKey, mediaType, size, sha256 }: FileVersion,
  request: { name: string; download: boolean; ifNoneMatch: string | undefined },
): Response {
  const caching = {
    etag: `"${sha256}"`,
    // Kept by the browser, but access is checked again on every use.
    "cache-control": "private, no-cache",
    // A 304's headers replace the kept ones, so without this the app's own policy would lift the sandbox.
    "content-security-policy": mediaType === "application/pdf" ? PDF_POLICY : SANDBOX,
  };
  if (request.ifNoneMatch?.includes(caching.etag))
    return new Response(null, { status: 304, headers: caching });
  // The app trusts scripts from its own origin, so an upload is never served as one.
  const type = /(java|ecma|j|live)script/.test(mediaType) ? "text/plain" : mediaType;
  return streamed(blobs.read(blobKey), {
    ...caching,
    "content-type": type === "text/plain" ? "text/plain; charset=utf-8" : type,
    "content-length": String(size),
    "content-disposition": disposition(
      SHOWN.test(mediaType) && !request.download ? "inline" : "attachment",
      request.name,
    ),
  });
}
