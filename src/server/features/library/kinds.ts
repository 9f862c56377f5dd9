import { extname } from "node:path";
import type { FileKind } from "../../../shared/library.ts";

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

/** Source code, which the registry of media types leaves out or takes for something else: .ts for video. */
const CODE = words(`ts tsx mts cts jsx vue svelte astro py pyi rb go rs java kt kts scala groovy gradle swift
  c h cc cpp cxx hpp hh cs fs m mm php pl pm lua r jl dart ex exs erl hs ml clj elm zig nim sh bash zsh fish
  ps1 bat sql graphql proto tf toml ini cfg conf env properties cmake mk scss sass less jsonl ndjson jsonc
  diff patch tex bib makefile dockerfile gemfile rakefile gitignore editorconfig`);
const PROSE = words("rst adoc org srt readme license licence changelog notice authors");

/** The media type of text that its name alone gives away. */
export function textTypeOf(name: string): string | undefined {
  const ending = (extname(name) || name).replace(/^\./, "").toLowerCase();
  return CODE.has(ending) ? `text/x-${ending}` : PROSE.has(ending) ? "text/plain" : undefined;
}

const KINDS: [RegExp, FileKind][] = [
  [/^image\//, "image"],
  [/^video\/|^application\/mp4$/, "video"],
  [/^audio\//, "audio"],
  [/^application\/pdf$/, "pdf"],
  [/wordprocessing|ms-?word|opendocument\.text|apple\.pages|epub|rtf$|\/x?html/, "document"],
  [/spreadsheet|ms-excel|apple\.numbers|^text\/(csv|tab-separated-values)$/, "spreadsheet"],
  [/presentation|ms-powerpoint|apple\.keynote/, "presentation"],
  [/javascript|[/+](json5?|xml|yaml)$|^text\/(css$|x-(?!vcard|vcalendar))/, "code"],
  [/^text\//, "text"],
  [/[/-](g?zip|bzip2?|tar|rar|7z|xz|zstd)\b|vnd\.rar/, "archive"],
];

export const kindOf = (mediaType: string): FileKind =>
  KINDS.find(([pattern]) => pattern.test(mediaType))?.[1] ?? "other";
