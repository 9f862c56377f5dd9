import type { FileKind } from "../../../shared/library.ts";

const KINDS: [RegExp, FileKind][] = [
  [/^image\//, "image"],
  [/^video\//, "video"],
  [/^audio\//, "audio"],
  [/^application\/pdf$/, "pdf"],
  [/wordprocessing|msword|opendocument\.text|rtf$|^text\/html$/, "document"],
  [/spreadsheet|ms-excel|^text\/(csv|tab-separated-values)$/, "spreadsheet"],
  [/presentation|ms-powerpoint/, "presentation"],
  [/javascript|json|xml$|yaml|^text\/(css|x-)/, "code"],
  [/^text\//, "text"],
  [/zip|x-tar|rar|x-7z|x-xz/, "archive"],
];

export const kindOf = (mediaType: string): FileKind =>
  KINDS.find(([pattern]) => pattern.test(mediaType))?.[1] ?? "other";
