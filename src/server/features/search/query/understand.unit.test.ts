import fc from "fast-check";
import { expect, test } from "vitest";
import { takeDates } from "./dates.ts";
import { takeKinds } from "./kinds.ts";
import { Sentence } from "./sentence.ts";
import { takeSizes } from "./sizes.ts";
import { subjectTerms } from "./terms.ts";

/** A Wednesday. */
const NOW = Date.UTC(2027, 2, 17, 23, 30);

function read(query: string, utcOffset = 0) {
  const sentence = new Sentence(query);
  takeSizes(sentence);
  takeDates(sentence, { now: NOW, utcOffset }, "date");
  takeKinds(sentence);
  return sentence.understood;
}

test.each([
  ["last year's", "2026", "2026-01-01", "2027-01-01"],
  ["from LAST MONTH", "February 2027", "2027-02-01", "2027-03-01"],
  ["uploaded last week", "Added: Since 8 Mar 2027", "2027-03-08", undefined],
  ["this week", "This week", "2027-03-15", "2027-03-22"],
  ["edited yesterday", "Changed: Yesterday", "2027-03-16", "2027-03-17"],
  ["in the last three months", "Past 3 months", "2026-12-17", undefined],
  ["in May", "May 2026", "2026-05-01", "2026-06-01"],
  ["Sept 2024", "September 2024", "2024-09-01", "2024-10-01"],
  ["on March 3rd, 2025", "3 Mar 2025", "2025-03-03", "2025-03-04"],
  ["Q4 last year", "Q4 2026", "2026-10-01", "2027-01-01"],
  ["before 2025-02-01", "Before 1 Feb 2025", undefined, "2025-02-01"],
  ["after 2024", "After 2024", "2025-01-01", undefined],
  ["between 2020 and June 2021", "2020 to June 2021", "2020-01-01", "2021-07-01"],
  ["older than 2 years", "Before 17 Mar 2025", undefined, "2025-03-17"],
  ["two days ago", "15 Mar 2027", "2027-03-15", "2027-03-16"],
])("the date in %s", (query, label, ...span) => {
  const [found, ...others] = read(query);
  const { from, to } = found.filter as { from?: number; to?: number };
  const days = [from, to].map((at) => at && new Date(at).toISOString().slice(0, 10));
  expect([found.label, days, others]).toEqual([label, span, []]);
});

test("today is the asker's", () => {
  expect(read("today", 60)[0].filter).toMatchObject({ from: Date.UTC(2027, 2, 17, 23) });
});

test.each([
  ["over 100 MB", "Over 100 MB", { from: 100_000_001 }],
  [">1.5gb", "Over 1.5 GB", { from: 1_500_000_001 }],
  ["smaller than 2,000 kB", "Under 2000 KB", { to: 2_000_000 }],
  ["at least 1 MiB", "At least 1 MiB", { from: 1_048_576 }],
  ["between 1 and 5 megabytes", "1 MB to 5 MB", { from: 1e6, to: 5_000_001 }],
])("the size in %s", (query, label, filter) => {
  expect(read(query)).toMatchObject([{ label, filter }]);
});

test.each(["may we march", "2025-13-01", "report.pdf", "IMG_2024", "notes about photos", "over 100 people"])(
  "%s has no filter",
  (query) => expect(read(query)).toEqual([]),
);

test.each([
  ["sunset", "sunsets"],
  ["policy", "policies"],
  ["box", "boxes"],
  ["invoice", "invoices"],
  ["status", "statuses"],
  ["hero", "heroes"],
  ["menu", "menus"],
  ["cookie", "cookies"],
  ["child", "children"],
])("%s and %s meet", (one, many) => {
  expect(subjectTerms(one)[0].forms).toContain(many);
  expect(subjectTerms(many)[0].forms).toContain(one);
});

test("any mix of these words gives filters that do not overlap, with bounds that are numbers", () => {
  const words =
    "not last past the 999 0 31 feb q1 2025 years ago between and from older than over 9 TB pdfs or , week";
  const query = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 10 }).map((all) => all.join(" "));
  fc.assert(
    fc.property(query, (text) => {
      let end = 0;
      for (const { from, to, filter, label } of read(text).sort((a, b) => a.from - b.from)) {
        expect(from).toBeGreaterThanOrEqual(end);
        expect(`${label} ${Object.values(filter)}`).not.toMatch(/NaN|Invalid|undefined/);
        end = to;
      }
    }),
    { seed: 1, numRuns: 600 },
  );
});
