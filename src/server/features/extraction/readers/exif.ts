import exifr from "exifr";
import { z } from "zod";
import type { Extract } from "../formats.ts";

const text = z.string().trim().optional().catch(undefined);
const number = z.number().optional().catch(undefined);
const Exif = z.object({
  ...{ Make: text, Model: text, LensModel: text, Artist: text, ImageDescription: text },
  ...{ DateTimeOriginal: text, OffsetTimeOriginal: text, CreateDate: text },
  ...{ ExposureTime: number, FNumber: number, ISO: number, FocalLength: number },
  ...{ latitude: number, longitude: number },
});

const rounded = (value: number): number => Number(value.toFixed(1));

/** From an image's EXIF block. A damaged one costs the image only its metadata. */
export async function readExif(block: Buffer | undefined): Promise<Pick<Extract, "date" | "metadata">> {
  if (!block) return {};
  const tiff = block.subarray(block.toString("latin1", 0, 4) === "Exif" ? 6 : 0);
  const exif = Exif.safeParse(await exifr.parse(tiff, { reviveValues: false }).catch(() => undefined)).data;
  if (!exif) return {};
  const { Make = "", Model = "", ExposureTime: time, FNumber, ISO, FocalLength, latitude, longitude } = exif;
  const taken = (exif.DateTimeOriginal ?? exif.CreateDate ?? "").replace(/^(\d+):(\d+):(\d+) /, "$1-$2-$3T");
  const [brand = ""] = Make.toLowerCase().split(" ");
  const exposure = [
    time && `${time < 0.3 ? `1/${Math.round(1 / time)}` : rounded(time)} s`,
    FNumber && `f/${rounded(FNumber)}`,
    ISO && `ISO ${ISO}`,
    FocalLength && `${rounded(FocalLength)} mm`,
  ];
  return {
    // Without a zone it keeps the day that the camera showed, wherever the server is.
    date: Date.parse(taken + (exif.OffsetTimeOriginal?.match(/^[+-]\d\d:\d\d$/)?.[0] ?? "Z")),
    metadata: {
      camera: Model.toLowerCase().startsWith(brand) ? Model : `${Make} ${Model}`,
      lens: exif.LensModel,
      author: exif.Artist,
      subject: exif.ImageDescription,
      exposure: exposure.filter(Boolean).join(", "),
      latitude,
      longitude,
    },
  };
}
