import type { DateField, Span } from "./filters.ts";
import { phrase, type Sentence } from "./sentence.ts";

/** `utcOffset` is how many minutes the asker's clock is ahead of UTC. */
export interface Clock {
  now: number;
  utcOffset: number;
}

/** Times here are the asker's wall clock, read as if it were UTC. */
interface Period {
  from: number;
  to?: number;
  label: string;
  year?: string;
}

export const DAY_MS = 86_400_000;
const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const COUNTS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const MONTH = `(?:${MONTHS.join("|")}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
const YEAR = "(?:19[7-9]\\d|20\\d\\d)";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const AMOUNT = `(?:(?:\\d{1,3}|an?|${COUNTS.join("|")}) )?(?:hour|day|week|month|year)s?`;
const PERIOD = [
  `${YEAR}-\\d\\d(?:-\\d\\d)?`,
  `(?:${DAY} ${MONTH}|${MONTH} ${DAY})(?:,? ${YEAR})?`,
  `(?:${MONTH}|q[1-4]) (?:of )?(?:${YEAR}|(?:this|last) year)`,
  `(?:last )?${MONTH}`,
  YEAR,
  "today|yesterday|this (?:week|month|year)",
  `(?:the )?(?:last|past) ${AMOUNT}`,
  `${AMOUNT} ago`,
].join("|");
const VERB = "(?:(uploaded|added|created)|(modified|edited|changed|updated)|taken|dated|written|made)";
const DATED = phrase(
  `(?:${VERB} )?(?:(?:between|from) (${PERIOD}) (?:and|to|until) (${PERIOD})|(older|newer) than (${AMOUNT}|${PERIOD})|(?:(in|from|on|during|within|since|after|before|until) )?(${PERIOD})(?:['’]s)?)`,
);

const named = (at: number, parts: Intl.DateTimeFormatOptions): string =>
  new Date(at).toLocaleDateString("en-GB", { timeZone: "UTC", year: "numeric", ...parts });

export const dayOf = (year: number, month: number, day: number): Period => {
  const from = Date.UTC(year, month, day);
  return { from, to: from + DAY_MS, label: named(from, { month: "short", day: "numeric" }) };
};
export const monthOf = (year: number, month: number): Period => {
  const from = Date.UTC(year, month);
  return { from, to: Date.UTC(year, month + 1), label: named(from, { month: "long" }) };
};
export const yearOf = (year: number): Period => ({
  from: Date.UTC(year, 0),
  to: Date.UTC(year + 1, 0),
  label: `${year}`,
});

/** Undefined for a day or month that the calendar lacks. */
function onCalendar(year: number, month: number, day?: number): Period | undefined {
  const period = day === undefined ? monthOf(year, month) : dayOf(year, month, day);
  return new Date(period.from).getUTCMonth() === month ? period : undefined;
}

function periodOf(written: string, now: Date): Period | undefined {
  const text = written.toLowerCase().replace(/\s+/g, " ");
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const monday = day - ((now.getUTCDay() + 6) % 7);
  const lastMonday = dayOf(year, month, monday - 7);
  const fixed: Record<string, Period> = {
    today: { ...dayOf(year, month, day), label: "Today" },
    yesterday: { ...dayOf(year, month, day - 1), label: "Yesterday" },
    "this week": {
      from: Date.UTC(year, month, monday),
      to: Date.UTC(year, month, monday + 7),
      label: "This week",
    },
    // To some it is the week before this one, and to others the past seven days. This covers both.
    "last week": { from: lastMonday.from, label: `Since ${lastMonday.label}` },
    "this month": monthOf(year, month),
    "last month": monthOf(year, month - 1),
    "this year": yearOf(year),
    "last year": yearOf(year - 1),
  };
  if (fixed[text]) return fixed[text];
  const [, isoYear, isoMonth, isoDay] = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/.exec(text) ?? [];
  if (isoMonth) return onCalendar(Number(isoYear), Number(isoMonth) - 1, isoDay ? Number(isoDay) : undefined);
  if (isoYear) return { ...yearOf(Number(isoYear)), year: isoYear };

  const words = text.split(/,? /);
  const inMonth = MONTHS.findIndex((name) => words.some((word) => word.length > 2 && name.startsWith(word)));
  const quarter = Number(/^q(\d)/.exec(text)?.[1]);
  const given =
    Number(/\d{4}/.exec(text)?.[0]) || (text.endsWith("year") ? year - Number(/last year/.test(text)) : 0);
  if (quarter)
    return {
      from: Date.UTC(given, 3 * quarter - 3),
      to: Date.UTC(given, 3 * quarter),
      label: `Q${quarter} ${given}`,
    };
  if (inMonth >= 0) {
    const latest = year - Number(inMonth > month || (inMonth === month && text.startsWith("last")));
    const onDay = /(?<!\d)\d{1,2}(?!\d)/.exec(text)?.[0];
    return onCalendar(given || latest, inMonth, onDay ? Number(onDay) : undefined);
  }

  const [, number = "", unit] = /(?:(\w+) )?(hour|day|week|month|year)/.exec(text) ?? [];
  const count = /^\d/.test(number) ? Number(number) : COUNTS.indexOf(number) + 1 || 1;
  const back = (of: string): number => (unit === of ? count : 0);
  const then = new Date(now);
  then.setUTCFullYear(year - back("year"), month - back("month"), day - back("day") - 7 * back("week"));
  const from = then.getTime() - back("hour") * 3_600_000;
  if (!text.endsWith("ago") || unit === "hour")
    return { from, label: `Past ${count > 1 ? `${count} ${unit}s` : unit}` };
  if (unit === "year") return yearOf(year - count);
  if (unit === "month") return monthOf(year, month - count);
  if (unit === "day") return dayOf(year, month, day - count);
  const week = dayOf(year, month, monday - 7 * count);
  return { from: week.from, to: week.from + 7 * DAY_MS, label: `Week of ${week.label}` };
}

function relate(relation: string, period: Period): Span & { label: string; year?: string } {
  const start = named(period.from, { month: "short", day: "numeric" });
  const label =
    period.to === undefined
      ? start
      : period.label.replace(/^(?=To|Ye|Th|We)./, (first) => first.toLowerCase());
  const end = period.to ?? period.from;
  if (relation === "since") return { from: period.from, label: `Since ${label}` };
  if (relation === "after" || relation === "newer") return { from: end, label: `After ${label}` };
  if (relation === "before" || relation === "older") return { to: period.from, label: `Before ${label}` };
  return relation === "until" ? { to: end, label: `Until ${label}` } : period;
}

/** `usual` is the date that is meant where no verb beside it says. */
export function takeDates(sentence: Sentence, { now, utcOffset }: Clock, usual: DateField): void {
  const shift = utcOffset * 60_000;
  const wall = new Date(now + shift);
  for (const match of sentence.find(DATED)) {
    const [whole, added, changed, first, last, age, aged, relation, single] = match;
    // Alone, "May" and "march" are more often words.
    if (sentence.isSubject(match.index) || (/^[a-z]+$/i.test(whole) && !/day$/i.test(whole))) continue;
    const period = periodOf(first ?? aged ?? single ?? "", wall);
    const closing = last ? periodOf(last, wall) : period;
    if (!period || !closing) continue;
    const { from, to, label, year } = last
      ? { from: period.from, to: closing.to, label: `${period.label} to ${closing.label}`, year: undefined }
      : relate((age ?? relation ?? "").toLowerCase(), period);
    const field = added ? "createdAt" : changed ? "updatedAt" : usual;
    sentence.take(
      match.index,
      whole.length,
      {
        type: "date",
        field,
        from: from === undefined ? from : from - shift,
        to: to === undefined ? to : to - shift,
        year: field === "date" ? year : undefined,
      },
      { date: "", createdAt: "Added: ", updatedAt: "Changed: " }[field] + label,
    );
  }
}
