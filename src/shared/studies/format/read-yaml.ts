import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLError,
} from "yaml";
import { LIMITS } from "../../limits.ts";
import { isRecord } from "../state.ts";
import type { Json, State } from "../study.ts";
import { type Place, quote, type Report, type Span } from "./problems.ts";

/** `size` and `depth` are what it comes to with every alias written out. */
interface Read {
  value: Json;
  size: number;
  depth: number;
}

/** What any value counts as, beside its text. */
const VALUE_CHARS = 32;
const { chars, expandedChars, depth: DEPTH } = LIMITS.studyFile;
const TOO_DEEP = `A study nests at most ${DEPTH} levels deep.`;

const REWORDED: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "This line is indented with a tab. YAML allows only spaces there.",
  BLOCK_AS_IMPLICIT_KEY:
    "A key cannot start here. Check the indentation, and put quotes around text that holds “: ”.",
};

class Stopped extends Error {}

const spanOf = (node: ParsedNode): Span => [node.range[0], node.range[1]];

/** Aliases share their value rather than copy it, so a bomb is measured without being built. */
function toJson(root: ParsedNode | null, report: Report): Json {
  const anchors = new Map<string, Read>();
  let total = 0;

  function stop(node: ParsedNode, message: string): never {
    report.add("error", spanOf(node), message);
    throw new Stopped();
  }

  function scalar(node: ParsedNode, value: unknown): Json {
    if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed()))
      stop(node, "This text holds a NUL character or broken Unicode.");
    if (typeof value === "number" && !Number.isFinite(value)) return isScalar(node) ? node.source : null;
    return typeof value === "object" && value !== null ? String(value) : (value as Json);
  }

  function collection(node: ParsedNode, level: number): Omit<Read, "size"> {
    const place: Place = { span: spanOf(node), entries: new Map() };
    let depth = 0;
    const entry = (name: string, key: ParsedNode, inner: ParsedNode | null): Json => {
      const found = read(inner, level + 1);
      depth = Math.max(depth, found.depth);
      const isText = isScalar(inner) && found.value !== null;
      const value = spanOf(inner && (isText || isAlias(inner)) ? inner : key);
      place.entries.set(name, { key: spanOf(key), value, written: isText ? inner.source : undefined });
      return found.value;
    };
    const map: State = {};
    for (const pair of isMap(node) ? node.items : []) {
      const { key } = pair;
      if (!isScalar(key))
        stop(key, "A key must be plain text. Put quotes around text that starts with { or [.");
      const name = String(scalar(key, key.source));
      total += name.length;
      if (name === "__proto__") stop(key, "“__proto__” cannot be a key.");
      if (place.entries.has(name)) report.add("error", spanOf(key), `${quote(name)} is given twice here.`);
      const value = entry(name, key, pair.value);
      if (name !== "<<") map[name] = value;
      else {
        for (const merged of [value].flat()) {
          if (!isRecord(merged)) stop(key, "“<<” takes a map, or a list of maps.");
          for (const [other, inner] of Object.entries(merged))
            if (!Object.hasOwn(map, other)) map[other] = inner;
        }
      }
    }
    const value = isSeq(node) ? node.items.map((item, index) => entry(String(index), item, item)) : map;
    report.places.set(value, place);
    return { value, depth: depth + 1 };
  }

  function read(node: ParsedNode | null, level: number): Omit<Read, "size"> {
    if (!node) return { value: null, depth: 0 };
    if (level > DEPTH) stop(node, TOO_DEEP);
    if (isAlias(node)) {
      const found =
        anchors.get(node.source) ?? stop(node, `No anchor &${node.source} ends before this alias.`);
      total += found.size;
      if (total > expandedChars) stop(node, "With its aliases written out, this study is too large.");
      return level + found.depth > DEPTH ? stop(node, TOO_DEEP) : found;
    }
    const before = total;
    total += VALUE_CHARS + (isScalar(node) ? node.source.length : 0);
    const found = isScalar(node) ? { value: scalar(node, node.value), depth: 0 } : collection(node, level);
    if (node.anchor) anchors.set(node.anchor, { ...found, size: total - before });
    return found;
  }

  return read(root, 0).value;
}

/** Stops as soon as the nesting is too deep, rather than after all of it is built. */
function tokensOf(text: string, report: Report): CST.Token[] | undefined {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length <= DEPTH + 2) continue;
    report.add("error", [parser.offset, parser.offset + 1], TOO_DEEP);
    return undefined;
  }
  return [...tokens, ...parser.end()];
}

/** One YAML 1.2 document as JSON, with each value's place noted in `report`. Undefined if it cannot be read. */
export function readYaml(text: string, report: Report): Json | undefined {
  if (text.length > chars) {
    report.add("error", [0, 1], `A study holds at most ${chars.toLocaleString("en")} characters.`);
    return undefined;
  }
  const tokens = tokensOf(text, report);
  if (!tokens) return undefined;
  // The library's own check of keys takes quadratic time.
  const [document, second] = new Composer({ uniqueKeys: false }).compose(tokens, true, text.length);
  if (!document) return null;
  const { contents, errors, warnings } = document;
  // Later errors mostly follow from the first.
  const [error] = errors;
  if (error) {
    const hint = /(:|^ *-?)\u00a0/m.test(
      text.slice(text.lastIndexOf("\n", error.pos[0]) + 1, error.pos[1] + 1),
    )
      ? " There is a no-break space here, as in text copied from a web page. Type a plain one."
      : "";
    report.add("error", error.pos, (REWORDED[error.code] ?? `${error.message}.`) + hint);
    return undefined;
  }
  if (second) {
    report.add(
      "error",
      [second.range[0], second.range[1]],
      "A study is one YAML document, and a second starts here.",
    );
    return undefined;
  }
  for (const { pos, message } of warnings) report.add("warning", pos, `${message}.`);
  try {
    return toJson(contents, report);
  } catch (thrown) {
    if (thrown instanceof Stopped) return undefined;
    throw thrown;
  }
}
