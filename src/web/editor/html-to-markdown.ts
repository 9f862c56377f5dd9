import { gfm } from "@joplin/turndown-plugin-gfm";
import Turndown from "turndown";

const turndown = new Turndown({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  bulletListMarker: "-",
  emDelimiter: "*",
  hr: "---",
})
  .use(gfm)
  .remove(["script", "style", "title"])
  // Google Docs wraps all that it copies in a <b> that is not bold, and styles spans instead of using tags.
  .addRule("notBold", {
    filter: (node) => node.nodeName === "B" && node.style.fontWeight === "normal",
    replacement: (content) => content,
  })
  .addRule("styledSpan", {
    filter: (node) =>
      node.nodeName === "SPAN" && !node.closest("h1, h2, h3, h4, h5, h6, th, b:not([style]), strong, em, i"),
    replacement(content, { style }) {
      const bold = /^(?:bold|[6-9]00)$/.test(style.fontWeight) ? "**" : "";
      const marks = bold + (style.fontStyle === "italic" ? "*" : "");
      return content.trim() ? marks + content + marks : content;
    },
  })
  // The library pads each marker to four columns, which the editor would draw as a gap.
  .addRule("listItem", {
    filter: "li",
    replacement(content, node) {
      const list = node.parentElement;
      const index = [...(list?.children ?? [])].indexOf(node);
      const marker = list?.nodeName === "OL" ? `${Number(list.getAttribute("start") ?? 1) + index}. ` : "- ";
      const text = content.trim().replace(/^(\[[ x]\]) +/, "$1 ");
      return `${marker}${text.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`)}\n`;
    },
  });

/** Markdown's tables have a header row, and one line of text in each cell. */
function flatten(table: HTMLTableElement): void {
  for (const block of table.querySelectorAll(
    "p, div, li, ul, ol, br, hr, pre, blockquote, h1, h2, h3, h4, h5, h6",
  ))
    block.replaceWith(...block.childNodes, " ");
  for (const code of table.querySelectorAll("code")) code.textContent = code.textContent.replace(/\s+/g, " ");
  const [first] = table.rows;
  if (first && !table.tHead) table.createTHead().append(first);
}

/** The parsed document is inert: nothing in it runs or loads. */
export function htmlToMarkdown(html: string): string {
  const page = new DOMParser().parseFromString(html, "text/html");
  // Word processors put a sublist beside its item instead of inside it.
  for (const list of page.querySelectorAll("li + ul, li + ol")) list.previousElementSibling?.append(list);
  for (const pre of page.querySelectorAll("pre:not(:has(code))")) {
    const code = page.createElement("code");
    code.textContent = pre.textContent;
    pre.replaceChildren(code);
  }
  // A table that holds tables, or has a single cell, is layout.
  for (const table of page.querySelectorAll<HTMLTableElement>("table:not(:has(table))"))
    if (table.querySelectorAll("td, th").length > 1) flatten(table);
  return turndown.turndown(page.body);
}
