import type { FileMetadata } from "../../../shared/file-details.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { kindOf } from "../library/kinds.ts";

export type Format = "text" | "html" | "pdf" | "docx" | "xlsx" | "pptx" | "image";

/** What was read from a file. With an `error`, the rest is what could be had in spite of it. */
export interface Extract {
  text?: string;
  metadata?: FileMetadata;
  date?: number | undefined;
  width?: number;
  height?: number;
  /** JPEGs. Without a `preview`, the tile shows the whole image. */
  thumbnails?: { tile: Uint8Array; preview?: Uint8Array };
  likeness?: string | undefined;
  error?: string | undefined;
}

const FORMATS: [RegExp, Format][] = [
  [/^image\/(jpeg|a?png|gif|webp|tiff|avif|hei[cf]|svg\+xml)$/, "image"],
  [/^application\/pdf$/, "pdf"],
  [/wordprocessingml|ms-word\..*macroenabled/i, "docx"],
  [/spreadsheetml|ms-excel\.(sheet|template)\.macroenabled/i, "xlsx"],
  [/presentationml|ms-powerpoint\.(presentation|slideshow)\.macroenabled/i, "pptx"],
  [/\/x?html/, "html"],
  [/^text\/(?!rtf)/, "text"],
];

/** Undefined for files that are not read at all, such as videos. */
export const formatOf = (mediaType: string): Format | undefined =>
  FORMATS.find(([pattern]) => pattern.test(mediaType))?.[1] ??
  (kindOf(mediaType) === "code" ? "text" : undefined);

/** More bytes than the text that is indexed can take, in any encoding. */
export const TEXT_BYTES = 3 * LIMITS.indexing.textChars + 16;

export const megabytes = (bytes: number): string =>
  `${Math.round(bytes / 1024 ** 2).toLocaleString("en")} MB`;

export const ENCRYPTED = "It is protected by a password. Upload a copy without one to have it indexed.";
