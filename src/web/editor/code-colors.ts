import { HighlightStyle } from "@codemirror/language";
import { tags } from "@lezer/highlight";

export const codeColors = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName, tags.tagName], class: "md-token-keyword" },
  { tag: [tags.string, tags.regexp], class: "md-token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.attributeName], class: "md-token-value" },
  { tag: tags.comment, class: "md-token-comment" },
]);
