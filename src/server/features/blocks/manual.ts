import { BLOCKS, COMPONENTS, type Field, type Shape } from "../../../shared/blocks/grammar.ts";

const FORMS: Partial<Record<Field["kind"], string>> = {
  queries: ":{name:search}",
  components: ":[component]",
  tabs: ":[{label,components}]",
  options: ":[words]",
};

function signatures(shapes: Record<string, Shape>): string {
  const signature = ([name, field]: [string, Field]): string =>
    name +
    (field.required ? "" : "?") +
    (field.kind === "choice" ? `:${Object.keys(field.options).join("|")}` : (FORMS[field.kind] ?? ""));
  const offered = (shape: Shape): [string, Field][] =>
    Object.entries(shape.fields).filter(([, { kind }]) => kind !== "bucket");
  return Object.entries(shapes)
    .map(([type, shape]) => `${type} {${offered(shape).map(signature).join(", ")}}`)
    .join("\n");
}

/** The grammar, for a model. */
export const BLOCK_MANUAL = `A block is {type, ...fields}. Types:
${signatures(BLOCKS)}
A query is a short library search, such as "PDFs from 2026 over 10 MB" or "beach photos"; empty is every file. A note's text is Markdown. A ui holds only these components, each {type, ...fields}, and no HTML:
${signatures(COMPONENTS)}
source is a name under the ui's queries. A search or select adds its words to its source.
Example: {"type":"ui","queries":{"pics":"photos"},"components":[{"type":"search","source":"pics"},{"type":"gallery","source":"pics"}]}`;
