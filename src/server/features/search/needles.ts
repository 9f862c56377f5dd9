import { type AST, parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import type { Needle } from "./store.ts";

/** More than this narrows nothing further, and only makes the index's query long. */
const NEEDLE_CHARS = 32;
const NEEDLES = 6;
/** PostgreSQL reads a page once for each, outside the time limit; past this many, a scan is safer. */
const LITERALS = 12;

/** A literal as a needle, if it is long enough to have a trigram. */
export function literalNeedle(text: string): Needle | undefined {
  const chars = [...text];
  return chars.length < 3 ? undefined : chars.slice(0, NEEDLE_CHARS).join("");
}

/** Both indexes ignore case, but can be trusted to agree with a regex about it only for ASCII. */
function literalOf(node: AST.Element, ignoreCase: boolean): string | undefined {
  if (node.type !== "Character" || node.value === 0) return undefined;
  const char = String.fromCodePoint(node.value);
  const cased = node.value > 127 && char.toLowerCase() !== char.toUpperCase();
  return char.isWellFormed() && !(ignoreCase && cased) ? char : undefined;
}

function ofElement(node: AST.Element, ignoreCase: boolean): Needle | undefined {
  if (node.type === "Quantifier") return node.min > 0 ? ofElement(node.element, ignoreCase) : undefined;
  if (node.type === "CapturingGroup") return ofAlternatives(node.alternatives, ignoreCase);
  // A group such as (?i:…) has its own rule about case.
  if (node.type === "Group" && !node.modifiers) return ofAlternatives(node.alternatives, ignoreCase);
  return undefined;
}

function ofSequence({ elements }: AST.Alternative, ignoreCase: boolean): Needle | undefined {
  const needles: (Needle | undefined)[] = [];
  let run = "";
  for (const node of elements) {
    const char = literalOf(node, ignoreCase);
    if (char === undefined) needles.push(literalNeedle(run), ofElement(node, ignoreCase));
    run = char === undefined ? "" : run + char;
  }
  const all = [...needles, literalNeedle(run)].filter((needle) => needle !== undefined).slice(0, NEEDLES);
  return all.length > 1 ? { all } : all[0];
}

function ofAlternatives(alternatives: AST.Alternative[], ignoreCase: boolean): Needle | undefined {
  const any = alternatives.flatMap((alternative) => ofSequence(alternative, ignoreCase) ?? []);
  if (any.length < alternatives.length) return undefined;
  return any.length > 1 ? { any } : any[0];
}

const literals = (needle: Needle): string[] =>
  typeof needle === "string" ? [needle] : ("all" in needle ? needle.all : needle.any).flatMap(literals);

/** Text that every match of the regex holds; undefined if none can be named. */
export function needleOf(regex: RegExp): Needle | undefined {
  const needle = ofAlternatives(parseRegExpLiteral(regex).pattern.alternatives, regex.ignoreCase);
  return needle && literals(needle).length <= LITERALS ? needle : undefined;
}

/** For a regex that cannot reach across lines, one that tells of a whole page whether any line could match. */
export function pageTest(regex: RegExp): RegExp | undefined {
  let staysInLine = true;
  const check = ({ raw, parent }: AST.Character | AST.CharacterClass | AST.CharacterSet): void => {
    if (!parent.type.startsWith("CharacterClass") && new RegExp(raw, regex.flags).test("\n"))
      staysInLine = false;
  };
  visitRegExpAST(parseRegExpLiteral(regex), {
    onCharacterEnter: check,
    onCharacterClassEnter: check,
    onCharacterSetEnter: check,
    onModifiersEnter: () => {
      staysInLine = false;
    },
    onAssertionEnter: ({ kind }) => {
      if (kind.startsWith("look")) staysInLine = false;
    },
  });
  return staysInLine ? new RegExp(regex.source, `${regex.flags}m`) : undefined;
}
