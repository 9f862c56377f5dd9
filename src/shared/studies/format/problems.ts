export interface Problem {
  severity: "error" | "warning";
  message: string;
  /** Both count from 1. */
  line: number;
  column: number;
  /** Offsets in the text, with LF line endings and no byte order mark. */
  from: number;
  to: number;
}

export type Span = [from: number, to: number];

/** Where a map or a list was written, and each of its entries. */
export interface Place {
  span: Span;
  entries: Map<string, { key: Span; value: Span; written?: string }>;
}

/** A map or list that came from the file, and perhaps one of its entries. */
export type At = [owner: object, key?: string | number];

const MOST = 200;

/** Gathers problems, and knows where in the text each value came from. */
export class Report {
  readonly places = new WeakMap<object, Place>();
  readonly #text: string;
  readonly #found = { error: new Map<string, Span>(), warning: new Map<string, Span>() };

  constructor(text: string) {
    this.#text = text;
  }

  get failed(): boolean {
    return this.#found.error.size > 0;
  }

  add(severity: Problem["severity"], span: Span, message: string): void {
    // What an alias repeats is reported once.
    if (this.#found[severity].size < MOST) this.#found[severity].set(`${span[0]} ${message}`, span);
  }

  spanOf([owner, key]: At, part: "key" | "value" = "value"): Span {
    const place = this.places.get(owner);
    return place?.entries.get(String(key))?.[part] ?? place?.span ?? [0, 0];
  }

  error(at: At, message: string): void {
    this.add("error", this.spanOf(at), message);
  }

  warn(at: At, message: string): void {
    this.add("warning", this.spanOf(at), message);
  }

  /** In the order of the text. Each is marked on its first line only. */
  problems(): Problem[] {
    const text = this.#text;
    const all = (["error", "warning"] as const).flatMap((severity) =>
      [...this.#found[severity]].map(([key, span]) => ({
        severity,
        message: key.replace(/^\d+ /, ""),
        span,
      })),
    );
    let [line, start, end] = [0, 0, -1];
    return all
      .sort((a, b) => a.span[0] - b.span[0])
      .map(({ severity, message, span }) => {
        const from = Math.min(span[0], text.length);
        while (end < from) {
          [line, start] = [line + 1, end + 1];
          end = text.indexOf("\n", start);
          if (end < 0) end = text.length;
        }
        return { severity, message, line, column: from - start + 1, from, to: Math.min(span[1], end) };
      });
  }
}

export const quote = (text: string): string =>
  `“${text.length > 60 ? `${text.slice(0, 60).toWellFormed()}…` : text}”`;

/** As a compiler prints it, after the file's name. */
export const problemLine = ({ line, column, severity, message }: Problem): string =>
  `${line}:${column}: ${severity}: ${message}`;

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replaced, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** A question to add to a message, if one of the first few hundred names is close to what was typed. */
export function suggestion(typed: string, names: Iterable<string>): string {
  const plain = (name: string): string => name.slice(0, 40).toLowerCase().replace(/[_ -]/g, "");
  const wanted = plain(typed);
  let best = { name: "", distance: wanted.length > 3 ? 3 : 2 };
  let tried = 0;
  for (const name of names) {
    if (++tried > 300) break;
    if (Math.abs(plain(name).length - wanted.length) >= best.distance) continue;
    const apart = distance(wanted, plain(name));
    if (apart < best.distance) best = { name, distance: apart };
  }
  return best.name && ` Did you mean ${quote(best.name)}?`;
}
