import { buffer } from "node:stream/consumers";
import { LIMITS } from "../../../shared/limits.ts";
import type { Entry, Pictures } from "../../agent/transcript.ts";
import type { Services } from "../services.ts";

/** The bytes of a transcript's newest images. Older ones, and any that are gone, reach the model as their names. */
export async function loadPictures({ blobs, log }: Services, transcript: Entry[]): Promise<Pictures> {
  const images = transcript.flatMap((entry) => (entry.role === "user" && entry.images) || []);
  const pictures = new Map<string, Uint8Array>();
  for (const { key } of images.slice(-LIMITS.panel.imagesShown)) {
    await buffer(blobs.read(key)).then(
      (bytes) => pictures.set(key, bytes),
      (err: unknown) => log.info({ err }, "An image of a conversation could not be read"),
    );
  }
  return pictures;
}
