import { isUtf8 } from "node:buffer";
import sniffEncoding from "html-encoding-sniffer";
import { compile } from "html-to-text";
import { Parser } from "htmlparser2";
import { LIMITS } from "../../../../shared/limits.ts";
import type { Extract } from "../formats.ts";
import { readText } from "./text.ts";

/** Stands in for what is nested too deep. No text holds it by the time that it is stored. */
const TOO_DEEP = "\0";
const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const convert = compile({
  wordwrap: false,
  limits: {
    maxInputLength: Number.MAX_SAFE_INTEGER,
    maxDepth: LIMITS.indexing.htmlDepth,
    ellipsis: TOO_DEEP,
  },
  formatters: {
    alt: ({ attribs }, _walk, builder) => builder.addInline(attribs?.alt ? ` ${attribs.alt} ` : ""),
    cell({ children }, walk, builder) {
      walk(children, builder);
      builder.addLiteral("\t");
    },
  },
  selectors: [
    { selector: "a", options: { ignoreHref: true } },
    { selector: "img", format: "alt" },
    ...["td", "th"].map((selector) => ({ selector, format: "cell" })),
    ...["td > p", "th > p"].map((selector) => ({
      selector,
      format: "inlineSurround",
      options: { prefix: " ", suffix: " " },
    })),
    ...["tr", "dt", "dd", "caption", "figcaption", "option"].map((selector) => ({
      selector,
      format: "block",
      options: line,
    })),
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, format: "paragraph" })),
    ...["title", "template", "hr"].map((selector) => ({ selector, format: "skip" })),
  ],
});

/** What a reader sees, with a line for each paragraph and table row. */
export const htmlText = (html: string): string =>
  convert(html)
    .split("\n")
    .map((row) =>
      row.endsWith("\t")
        ? row
            .split("\t")
            .map((cell) => cell.trim())
            .join("\t")
            .trimEnd()
        : row,
    )
    .join("\n");

function titleOf(html: string): string {
  let title = "";
  let inside = false;
  const parser: Parser = new Parser({
    onopentagname(name) {
      inside = name === "title";
      if (name === "body") parser.pause();
    },
    ontext(text) {
      if (inside) title += text;
    },
    onclosetag() {
      if (inside) parser.pause();
    },
  });
  parser.write(html);
  return title;
}

export function readHtml(bytes: Buffer): Extract {
  // A page that was saved again as UTF-8 often keeps its old meta tag.
  const source = readText(
    bytes,
    isUtf8(bytes) ? "utf-8" : sniffEncoding(bytes, { defaultEncoding: "utf-8" }),
  );
  const text = htmlText(source.text.replaceAll(TOO_DEEP, ""));
  const tooDeep = `Its tags are nested more than ${LIMITS.indexing.htmlDepth} deep, so some of its text cannot be searched.`;
  return {
    text,
    metadata: { title: titleOf(source.text) },
    error: text.includes(TOO_DEEP) ? tooDeep : source.error,
  };
}
