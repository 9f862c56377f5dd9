import { Document, isMap, isScalar, isSeq, Pair, parseDocument, visit } from "yaml";
import { LIMITS } from "../limits.ts";
import { BlockError, type Fields, isFields, type Value } from "./types.ts";
import { TOO_DEEP, toFields } from "./values.ts";

const OPTIONS = { schema: "failsafe", prettyErrors: false, stringKeys: true, logLevel: "error" } as const;

/** A block's YAML with the place of each node. Throws a `BlockError` that counts lines from `firstLine`. */
function parseBody(body: string, firstLine = 1): Document {
  if (body.length > LIMITS.blocks.chars)
    throw new BlockError(`A block holds at most ${LIMITS.blocks.chars.toLocaleString("en")} characters.`);
  const fail = (offset: number | undefined, problem: string): never => {
    throw new BlockError(`Line ${firstLine + body.slice(0, offset ?? 0).split("\n").length - 1}: ${problem}`);
  };
  const document = parseDocument(body, OPTIONS);
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") fail(error.pos[0], TOO_DEEP);
  if (error?.code === "BLOCK_AS_IMPLICIT_KEY")
    fail(error.pos[0], "Put quotes around text that holds a colon, and check the line's indentation.");
  if (error) fail(error.pos[0], `${error.message}.`);
  if (!isMap(document.contents)) fail(0, "A block is lines of `name: value`, such as `type: note`.");
  visit(document, {
    Alias: (_, node) =>
      fail(node.range?.[0], "Put quotes around text that starts with *. Aliases are not read."),
    Collection(_, node, path) {
      if (path.filter((above) => isMap(above) || isSeq(above)).length >= LIMITS.blocks.depth)
        fail(node.range?.[0], TOO_DEEP);
    },
    Scalar(_, node) {
      // YAML would drop each of these from `query: photos #beach` or `title: &more`, without a word.
      const cut = node.type === "PLAIN" && /^[ \t]*#\S/.test(body.slice(node.range?.[1]));
      if (cut || node.anchor || node.tag)
        fail(node.range?.[0], "Put quotes around text that holds # or starts with & or !.");
    },
  });
  return document;
}

export const readBody = (body: string, firstLine?: number): Fields =>
  toFields(parseBody(body, firstLine).toJS());

/** The node for `wanted`, keeping what it can of the old one: its comments, its quotes and its order. */
function revise(document: Document, node: unknown, wanted: Value): unknown {
  if (isMap(node) && isFields(wanted)) {
    const old = new Map(node.items.map((pair) => [String(pair.key), pair]));
    node.flow &&= old.size > 0;
    node.items = Object.entries(wanted).flatMap(([name, value]) => {
      if (value === undefined) return [];
      const pair = old.get(name) ?? new Pair<unknown, unknown>(document.createNode(name));
      pair.value = revise(document, pair.value, value);
      return pair;
    });
    return node;
  }
  if (isSeq(node) && Array.isArray(wanted) && node.items.length === wanted.length) {
    node.items = wanted.map((value, index) => revise(document, node.items[index], value));
    return node;
  }
  if (isScalar(node) && node.value === wanted) return node;
  const made = document.createNode(wanted, { aliasDuplicateObjects: false });
  if (isScalar(node)) made.comment = node.comment;
  return made;
}

/** YAML for these fields. Given the body that they were read from, it changes only what differs. */
export function writeBody(fields: Fields, old?: string): string {
  const document = old === undefined ? new Document({}, OPTIONS) : parseBody(old);
  revise(document, document.contents, fields);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
