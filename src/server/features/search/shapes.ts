import { type AST, parseRegExpLiteral } from "@eslint-community/regexpp";
import type { Needle } from "./store.ts";

/**
 * A shape is three characters with each digit, capital and small letter standing for its whole class: "2-Ab"
 * has the shapes "0-A" and "-Aa". Shapes narrow a pattern such as `\d{3}-\d{4}`, which holds no plain text.
 */

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const standIn = (char: string): string =>
  char
    .replace(/\d/, "0")
    .replace(/[A-Z]/, "A")
    .replace(/[a-z]/, "a")
    .replace(/\p{Cc}/u, "\t");
const CLASSES = [...new Set(ASCII.map(standIn))];
const CLASS_OF = Uint8Array.from(ASCII, (char) => CLASSES.indexOf(standIn(char)));
/** Every character outside ASCII. */
const OTHER = CLASSES.length;
const BASE = OTHER + 1;

/** Three characters that could have more shapes than this rule out too little to be worth looking up. */
const MOST_SHAPES = 48;
const MOST_RUNS = 12;
const MOST_ALTERNATIVES = 8;

/** The shapes in a text, each once. */
export function shapesIn(text: string): number[] {
  const shapes = new Set<number>();
  let [first, second] = [OTHER, OTHER];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0xdc00 && code <= 0xdfff) continue;
    const third = code < 128 ? (CLASS_OF[code] ?? OTHER) : OTHER;
    shapes.add((first * BASE + second) * BASE + third);
    first = second;
    second = third;
  }
  return [...shapes];
}

/** The classes that one character of a match may be of; undefined for a stretch of which nothing is known. */
type Place = number[] | undefined;

function isAscii(node: AST.Node): boolean {
  if (node.type === "Character") return node.value < 128;
  if (node.type === "CharacterClassRange") return node.max.value < 128;
  if (node.type === "CharacterClass") return !node.negate && node.elements.every(isAscii);
  return node.type === "CharacterSet" && (node.kind === "digit" || node.kind === "word") && !node.negate;
}

function placesOf(node: AST.Element, flags: string): Place[] {
  if (node.type === "Assertion") return [];
  if (node.type === "Character" || node.type === "CharacterClass" || node.type === "CharacterSet") {
    const alone = new RegExp(node.raw, flags);
    const classes = new Set(CLASS_OF.filter((_, code) => alone.test(ASCII[code] ?? "")));
    // Without case, k and s match two letters outside ASCII.
    if (!isAscii(node) || (alone.ignoreCase && alone.test("ks"))) classes.add(OTHER);
    return [[...classes]];
  }
  if (node.type === "Quantifier") {
    const inner = placesOf(node.element, flags);
    // Nested counts must not multiply without bound.
    const times = Math.min(node.min, inner.length > 12 ? 1 : 3);
    const least = Array.from({ length: times }, () => inner).flat();
    return times === node.max ? least : [...least, undefined, ...(inner.length > 12 ? [] : least)];
  }
  const isGroup = node.type === "CapturingGroup" || (node.type === "Group" && !node.modifiers);
  const [only, ...others] = isGroup ? node.alternatives : [];
  return only && others.length === 0 ? only.elements.flatMap((inner) => placesOf(inner, flags)) : [undefined];
}

function ofAlternative({ elements }: AST.Alternative, flags: string): Needle | undefined {
  const places = elements.flatMap((node) => placesOf(node, flags));
  const runs = new Map<string, string[]>();
  for (const [at, first] of places.entries()) {
    const [second, third] = [places[at + 1], places[at + 2]];
    if (!first || !second || !third || first.length * second.length * third.length > MOST_SHAPES) continue;
    const shapes = first.flatMap((a) =>
      second.flatMap((b) => third.map((c) => `${(a * BASE + b) * BASE + c}`)),
    );
    if (shapes.length > 0) runs.set(shapes.join(), shapes);
  }
  const narrowest = [...runs.values()].sort((a, b) => a.length - b.length).slice(0, MOST_RUNS);
  return narrowest.length > 0 ? { all: narrowest.map((any) => ({ any })) } : undefined;
}

/** Shapes that every match of the regex has; undefined if none can be named. */
export function shapeNeedle(regex: RegExp): Needle | undefined {
  const { alternatives } = parseRegExpLiteral(regex).pattern;
  if (alternatives.length > MOST_ALTERNATIVES) return undefined;
  const any = alternatives.flatMap((alternative) => ofAlternative(alternative, regex.flags) ?? []);
  return any.length === alternatives.length ? { any } : undefined;
}
