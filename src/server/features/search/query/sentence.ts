import type { Filter, Test } from "./filters.ts";

export interface Understood {
  filter: Filter;
  label: string;
  /** Written as `kind:pdf` is, so that it cannot have been meant as words. */
  exact: boolean;
  from: number;
  to: number;
}

const STARTS = "(?<![^\\s,;(])";
const ENDS = "(?=$|[\\s,;)?!]|\\.(?:\\s|$))";
const NEGATION = /(?<![^\s,;(])(?:but\s+not|not|except(?:\s+for)?|excluding|other\s+than|without)\s+$/i;
/** What follows these is the subject: "PDFs about photos". */
const SUBJECT =
  /\b(?:about|regarding|mentioning|mentions?|containing|named|called|titled)\s+(?:(?:the|an?|our|my)\s+)?$/i;

/** Matches whole words only, in any case. A space stands for any run of them. */
export const phrase = (source: string): RegExp =>
  new RegExp(`${STARTS}(?:${source.replaceAll(" ", "\\s+")})${ENDS}`, "giu");

/** A query, from which filters are taken one after another. */
export class Sentence {
  readonly understood: Understood[] = [];
  /** The query with commas over what has been taken or set aside, so that no phrase reaches across. */
  rest: string;

  constructor(query: string) {
    this.rest = query;
  }

  setAside(from: number, to: number): void {
    this.rest = this.rest.slice(0, from) + ",".repeat(to - from) + this.rest.slice(to);
  }

  isSubject(at: number): boolean {
    return SUBJECT.test(this.rest.slice(0, at));
  }

  take(
    start: number,
    length: number,
    test: Test,
    label: string,
    how: { exact?: true; negated?: boolean } = {},
  ): void {
    const negation = how.exact ? null : NEGATION.exec(this.rest.slice(0, start));
    const negated = (negation !== null) !== (how.negated ?? false);
    const [from, to] = [negation?.index ?? start, start + length];
    this.understood.push({
      filter: { ...test, negated },
      label: negated ? `Not: ${label}` : label,
      exact: how.exact ?? false,
      from,
      to,
    });
    this.setAside(from, to);
  }

  /** Each match in turn, in what is left by then. */
  *find(pattern: RegExp): Generator<RegExpExecArray> {
    for (let from = 0; ; ) {
      pattern.lastIndex = from;
      const match = pattern.exec(this.rest);
      if (!match) return;
      from = match.index + match[0].length;
      yield match;
    }
  }
}
