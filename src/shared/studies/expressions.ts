import { asNumber, readPath, STATE_ROOT } from "./state.ts";
import type { Json, State } from "./study.ts";

type Value = Json | undefined;
type Term = (state: State) => Value;

const NESTING = 32;

function numeric(apply: (number: number) => number): (value: Value) => Value {
  return (value) => {
    const number = asNumber(value);
    return number === undefined ? undefined : apply(number);
  };
}

function textual(apply: (text: string) => string): (value: Value) => Value {
  return (value) => (typeof value === "string" ? apply(value) : value);
}

/** A numeric string counts as a number only beside a number. */
function numbers(left: Value, right: Value): [number, number] | undefined {
  if (typeof left !== "number" && typeof right !== "number") return undefined;
  const [a, b] = [asNumber(left), asNumber(right)];
  return a === undefined || b === undefined ? undefined : [a, b];
}

function equal(left: Value, right: Value): boolean {
  const pair = numbers(left, right);
  return pair ? pair[0] === pair[1] : left !== undefined && left === right;
}

function ordered(test: (a: number, b: number) => boolean): (left: Value, right: Value) => boolean {
  return (left, right) => {
    const pair = numbers(left, right);
    return pair !== undefined && test(...pair);
  };
}

function includes(whole: Value, part: Value): boolean {
  if (Array.isArray(whole)) return whole.some((entry) => equal(entry, part));
  const isText = typeof part === "string" || typeof part === "number";
  return typeof whole === "string" && isText && whole.includes(String(part));
}

/** Each takes as many arguments as it declares. */
const FUNCTIONS = {
  floor: numeric(Math.floor),
  ceil: numeric(Math.ceil),
  round: numeric(Math.round),
  lower: textual((text) => text.toLowerCase()),
  upper: textual((text) => text.toUpperCase()),
  trim: textual((text) => text.trim()),
  includes,
};

const COMPARISONS = {
  "==": equal,
  "!=": (left: Value, right: Value): boolean => !equal(left, right),
  "<=": ordered((a, b) => a <= b),
  ">=": ordered((a, b) => a >= b),
  "<": ordered((a, b) => a < b),
  ">": ordered((a, b) => a > b),
};

const sticky = (source: string): RegExp => new RegExp(source, "y");
const NAMES = Object.keys(FUNCTIONS).join("|");
const COMPUTED = String.raw`(?:(?:not\b|\(|(?:${NAMES})\()\s*){0,${NESTING}}${STATE_ROOT}\.`;
const QUOTED = `'[^']*'|"[^"]*"`;
const TOKENS = {
  path: new RegExp(String.raw`${STATE_ROOT}\.[\p{L}\p{N}_.-]+`, "uy"),
  call: sticky(String.raw`(?:${NAMES})\(`),
  constant: sticky(String.raw`${QUOTED}|(?:true|false|[+-]?\d*\.?\d+)\b`),
  comparison: sticky(Object.keys(COMPARISONS).join("|")),
  computed: sticky(String.raw`(?=(?:${NAMES})?\()(?=${COMPUTED})`),
  wholeQuote: sticky(String.raw`(?:${QUOTED})(?=\s*(?:$|\)|and\b|or\b|&&|\|\|))`),
  /** `and` ends unquoted text only when a condition follows, so `== rock and roll` is one comparison. */
  joiner: sticky(String.raw`(?:\s(?:and|or)\b|&&|\|\|)\s*${COMPUTED}`),
};

function literal(text: string): Json {
  if (text === "true" || text === "false") return text === "true";
  if (!Number.isNaN(Number(text))) return Number(text);
  return /^(['"]).*\1$/s.test(text) ? text.slice(1, -1) : text;
}

class Parser {
  /** The unquoted texts that were compared with. */
  readonly bare: string[] = [];
  private readonly text: string;
  private at = 0;
  private depth = 0;

  constructor(text: string) {
    this.text = text;
  }

  whole(): Term {
    const term = this.either();
    return this.take(/$/y) === undefined ? this.fail("a comparison, “and” or “or”") : term;
  }

  private peek(token: RegExp): string | undefined {
    token.lastIndex = this.at;
    return token.exec(this.text)?.[0];
  }

  private take(token: RegExp): string | undefined {
    this.at += this.peek(/\s*/y)?.length ?? 0;
    const found = this.peek(token);
    this.at += found?.length ?? 0;
    return found;
  }

  private fail(wanted: string): never {
    const rest = this.text.slice(this.at, this.at + 30);
    throw new SyntaxError(`Expected ${wanted} ${rest ? `at “${rest}”` : "at the end"}.`);
  }

  private joined(token: RegExp, test: "some" | "every", part: () => Term): Term {
    const first = part();
    const terms = [first];
    while (this.take(token)) terms.push(part());
    return terms.length === 1 ? first : (state) => terms[test]((term) => term(state));
  }

  private either(): Term {
    return this.joined(/or\b|\|\|/y, "some", () => this.joined(/and\b|&&/y, "every", () => this.negation()));
  }

  private negation(): Term {
    let count = 0;
    while (this.take(/not\b/y)) count++;
    const term = this.comparison();
    return count === 0 ? term : (state) => Boolean(term(state)) === (count % 2 === 0);
  }

  private comparison(): Term {
    const left = this.operand();
    const operator = this.take(TOKENS.comparison) as keyof typeof COMPARISONS | undefined;
    if (!operator) return left;
    const right = this.take(TOKENS.computed) === undefined ? this.remainder() : this.operand();
    return (state) => COMPARISONS[operator](left(state), right(state));
  }

  private remainder(): Term {
    const start = this.at;
    if (!this.take(TOKENS.wholeQuote)) {
      for (let open = 0; this.at < this.text.length && !this.peek(TOKENS.joiner); this.at++) {
        if (this.text[this.at] === "(") open++;
        if (this.text[this.at] === ")" && --open < 0 && this.depth > 0) break;
      }
    }
    const text = this.text.slice(start, this.at).trim();
    if (!text) this.fail("a value");
    const value = literal(text);
    if (value === text) this.bare.push(text);
    return () => value;
  }

  private operand(): Term {
    const path = this.take(TOKENS.path)?.replace(/^\w+\./, "");
    if (path) return (state) => readPath(state, path);
    const constant = this.take(TOKENS.constant);
    if (constant) return () => literal(constant);

    const name = this.take(TOKENS.call)?.slice(0, -1) as keyof typeof FUNCTIONS | undefined;
    if (!name && !this.take(/\(/y)) this.fail("session_state.NAME");
    if (++this.depth > NESTING) this.fail(`at most ${NESTING} levels of parentheses`);
    const first = this.either();
    let second: Term | undefined;
    if (name && FUNCTIONS[name].length === 2) second = this.take(/,/y) ? this.either() : this.fail("a comma");
    if (!this.take(/\)/y)) this.fail("“)”");
    this.depth--;
    return name ? (state) => FUNCTIONS[name](first(state), second?.(state)) : first;
  }
}

/** Whether a `when` holds. One that cannot be read is false. */
export function evaluate(expression: string, state: State): boolean {
  try {
    return Boolean(new Parser(expression).whole()(state));
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** For lint: why an expression cannot be read, or else the unquoted texts that it compares with. */
export function inspectExpression(expression: string): { error?: string; bare: string[] } {
  const parser = new Parser(expression);
  try {
    parser.whole();
    return { bare: parser.bare };
  } catch (error) {
    if (error instanceof SyntaxError) return { error: error.message, bare: [] };
    throw error;
  }
}
