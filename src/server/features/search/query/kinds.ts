import type { Kinds } from "./filters.ts";
import { phrase, type Sentence } from "./sentence.ts";

const extension = (label: string, ...extensions: string[]): [string, string, Kinds] => [
  `\\.?(?:${extensions.join("|")})s?`,
  `${label} files`,
  { extensions },
];

/** What people call each kind, its chip, and what it covers. Words such as "code" need "files" after them. */
const KINDS: [words: string, label: string, kinds: Kinds][] = [
  ["photo(?:graph)?s?|pictures?|pics?|images?", "Images", { kinds: ["image"] }],
  ["videos?|movies|footage", "Videos", { kinds: ["video"] }],
  ["audio(?: recordings?)?|songs|(?:music|sound) files?", "Audio", { kinds: ["audio"] }],
  ["recordings", "Recordings", { kinds: ["audio", "video"] }],
  ["\\.?pdf(?:['’]?s)?", "PDFs", { kinds: ["pdf"] }],
  ["spreadsheets?|workbooks?|excel(?: sheets?)?", "Spreadsheets", { kinds: ["spreadsheet"] }],
  [
    "presentations?|(?:slide )?decks|slide deck|slides|powerpoints?",
    "Presentations",
    { kinds: ["presentation"] },
  ],
  ["word (?:documents?|docs?|files?)", "Word files", { extensions: ["docx", "doc"] }],
  ["text files?", "Text files", { kinds: ["text"] }],
  ["(?:source )?code files?", "Code", { kinds: ["code"] }],
  ["archives|archive files?", "Archives", { kinds: ["archive"] }],
  ["documents?|docs?", "Documents", { kinds: ["document", "pdf", "text"], types: ["DOCUMENT"] }],
  ["folders?", "Folders", { types: ["FOLDER"] }],
  ["pages(?= about)", "Pages", { types: ["DOCUMENT"] }],
  ["task lists", "Task lists", { types: ["TASK_LIST"] }],
  extension("JPEG", "jpg", "jpeg"),
  ...["png", "gif", "svg", "heic", "webp", "mp3", "mp4", "mov", "wav", "csv", "xlsx", "docx", "pptx"].map(
    (end) => extension(end.toUpperCase(), end),
  ),
  ["zips|zip files?", "ZIP files", { extensions: ["zip"] }],
  ["markdown files?", "Markdown files", { extensions: ["md", "markdown"] }],
];

/** What `kind:` takes besides. */
const NAMED: Record<string, [label: string, kinds: Kinds]> = {
  document: ["Documents", { kinds: ["document"], types: ["DOCUMENT"] }],
  text: ["Text files", { kinds: ["text"] }],
  code: ["Code", { kinds: ["code"] }],
  archive: ["Archives", { kinds: ["archive"] }],
  other: ["Other files", { kinds: ["other"] }],
  page: ["Pages", { types: ["DOCUMENT"] }],
  file: ["Files", { types: ["FILE"] }],
};

const ANY_KIND = phrase(
  `(?:${KINDS.map(([words]) => `(${words})`).join("|")})(?: (?:files?|documents?|docs?|images?))?`,
);
const kindOf = (match: RegExpExecArray): (typeof KINDS)[number] | undefined =>
  KINDS.find((_, index) => match[index + 1] !== undefined);

/** The value of `kind:`. An unknown one is taken for a file name's ending. */
export function namedKind(value: string): [label: string, kinds: Kinds] {
  const word = value.toLowerCase();
  if (Object.hasOwn(NAMED, word) && NAMED[word]) return NAMED[word];
  const [match] = word.matchAll(new RegExp(ANY_KIND));
  const known = match?.[0] === word ? kindOf(match) : undefined;
  if (known) return [known[1], known[2]];
  const end = word.replace(/^\./, "");
  return [`${end.toUpperCase()} files`, { extensions: /^[\p{L}\p{N}.]+$/u.test(end) ? [end] : [] }];
}

export function takeKinds(sentence: Sentence): void {
  let last: number | undefined;
  for (const match of sentence.find(ANY_KIND)) {
    const known = kindOf(match);
    if (!known || sentence.isSubject(match.index)) continue;
    // In "photos of presentations", only the first is a kind.
    const between = sentence.rest.slice(last, match.index);
    if (last !== undefined && !/^[\s,]*(?:and|or|&|,)\s+$|\b(?:not|except|excluding)\s+$/i.test(between))
      continue;
    sentence.take(match.index, match[0].length, { type: "kind", ...known[2] }, known[1]);
    last = match.index + match[0].length;
  }
}
