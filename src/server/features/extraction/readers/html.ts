import { compile } from "html-to-text";
import { Parser } from "htmlparser2";
import type { Extract } from "../formats.ts";
import { readText } from "./text.ts";

const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const convert = compile({
  wordwrap: false,
  limits: { maxInputLength: Number.MAX_SAFE_INTEGER, maxDepth: 500 },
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
  const { text, ...rest } = readText(bytes);
  return { ...rest, text: htmlText(text), metadata: { title: titleOf(text) } };
}
