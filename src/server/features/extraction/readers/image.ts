import sharp, { type Sharp } from "sharp";
import { LIMITS } from "../../../../shared/limits.ts";
import { Refusal } from "../../../platform/errors.ts";
import type { Extract } from "../formats.ts";
import { imageLikeness } from "../likeness.ts";
import { readExif } from "./exif.ts";

/** The longer sides. Providers scale down what is larger than the preview. */
const SIDES = { tile: 480, preview: 1568 };

// Files are read side by side in several processes, and each only once.
sharp.concurrency(1);
sharp.cache(false);

const shrunk = (image: Sharp, side: number): Sharp =>
  image.resize(side, side, { fit: "inside", withoutEnlargement: true });

export async function thumbnailsOf(image: Uint8Array): Promise<NonNullable<Extract["thumbnails"]>> {
  return { tile: await shrunk(sharp(image), SIDES.tile).jpeg().toBuffer(), preview: image };
}

export async function readImage(bytes: Buffer): Promise<Extract> {
  // From a buffer an SVG has no address, and so can load nothing. Cameras write JPEGs that draw warnings.
  let image = sharp(bytes, { failOn: "truncated", limitInputPixels: false, autoOrient: true });
  const { format, compression, autoOrient: size, exif } = await image.metadata();
  const isDrawing = format === "svg";
  const about = { ...size, ...(await readExif(format === "tiff" ? bytes : exif)) };
  if (!isDrawing && size.width * size.height > LIMITS.indexing.pixels)
    throw new Refusal(
      "too_large",
      `It has more than the ${LIMITS.indexing.pixels / 1e6} million pixels that are indexed.`,
    );
  if (compression === "hevc") {
    const { data, width, height } = await (await import("heic-decode")).default({ buffer: bytes });
    image = sharp(data, { raw: { width, height, channels: 4 } });
  }
  const { data, info } = await image
    .resize(SIDES.preview, SIDES.preview, { fit: "inside", withoutEnlargement: !isDrawing })
    .flatten({ background: "white" })
    .toColourspace("srgb")
    .raw()
    .toBuffer({ resolveWithObject: true });
  const pixels = (): Sharp =>
    sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } });
  const tile = await shrunk(pixels(), SIDES.tile).jpeg().toBuffer();
  const isSmall = Math.max(info.width, info.height) <= SIDES.tile;
  return {
    ...about,
    thumbnails: { tile, preview: isSmall ? undefined : await pixels().jpeg().toBuffer() },
    likeness: imageLikeness(await pixels().resize(9, 8, { fit: "fill" }).greyscale().raw().toBuffer()),
  };
}
