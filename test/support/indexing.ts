import sharp from "sharp";
import { vi } from "vitest";
import type { Caller } from "./people.ts";

/** For `vi.waitFor` and `expect.poll`: the first file waits for a process to start, on a busy machine. */
export const PATIENTLY = { timeout: 90_000, interval: 50 };

export const upload = async (person: Caller, driveId: string, path: string, body: string | Uint8Array) =>
  (await person.api("PUT /api/drives/{driveId}/files/{path}", { driveId, path }, { body: body as BodyInit }))
    .id;

/** The file, once it is indexed or has failed. */
export const settled = (person: Caller, fileId: string) =>
  vi.waitFor(async () => {
    const details = await person.api("GET /api/files/{fileId}", { fileId });
    if (details.file.state === "waiting") throw new Error(`${details.title} is still waiting.`);
    return details;
  }, PATIENTLY);

export const indexed = async (person: Caller, driveId: string, path: string, body: string | Uint8Array) =>
  settled(person, await upload(person, driveId, path, body));

/** A picture of coloured clouds, which differ with `seed`. */
export function picture(seed = 1, width = 320, height = 240) {
  let state = seed * 7919;
  const pixels = Buffer.alloc(8 * 6 * 3).map(() => {
    state = (state * 48_271) % 2_147_483_647;
    return state;
  });
  return sharp(pixels, { raw: { width: 8, height: 6, channels: 3 } }).resize(width, height, { fit: "fill" });
}
