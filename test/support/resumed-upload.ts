import { createCipheriv, createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { sendFile } from "../../src/shared/uploads.ts";
import type { Caller } from "./people.ts";

const MEBIBYTE = 1024 ** 2;

export async function sha256Of(chunks: AsyncIterable<Uint8Array>) {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** Writes bytes that neither repeat nor compress, and gives their hash. */
export async function writeNoise(path: string, mebibytes: number) {
  const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
  function* chunks() {
    for (let count = 0; count < mebibytes; count++) yield noise.update(Buffer.alloc(MEBIBYTE));
  }
  await pipeline(chunks, createWriteStream(path));
  return sha256Of(createReadStream(path));
}

/**
 * Uploads a file with the product's own sender, breaks off in the middle of a request, runs `meanwhile`, and
 * sends it again. Gives where the second attempt began, and the page.
 */
export async function uploadInTwoGoes(
  who: Caller,
  driveId: string,
  { from, mebibytes }: { from: string; mebibytes: number },
  meanwhile: () => Promise<void>,
) {
  const size = mebibytes * MEBIBYTE;
  const file = {
    place: { driveId, parentId: null },
    path: "large.bin",
    size,
    modified: 1_000_000,
    open: () => createReadStream(from),
    whole: () => Promise.reject(new Error("A large file is never read whole.")),
  };
  const stopping = new AbortController();
  const onProgress = (bytes: number) => bytes > size * 0.45 && stopping.abort();
  await sendFile(who, file, { signal: stopping.signal, onProgress }).catch((error) => {
    if (!stopping.signal.aborted) throw error;
  });
  await meanwhile();
  let resumedAt = size;
  const pageId = await sendFile(who, file, {
    onProgress(bytes) {
      resumedAt = Math.min(resumedAt, bytes);
    },
  });
  return { pageId, resumedAt };
}

export async function downloadedHash(who: Caller, pageId: string) {
  const { body } = await who.api.fetch("GET /api/pages/{pageId}/file", { pageId });
  return sha256Of(body as unknown as AsyncIterable<Uint8Array>);
}
