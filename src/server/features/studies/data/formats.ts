import { createReadStream, createWriteStream, type ReadStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "../../../../shared/limits.ts";
import { readNumber } from "../../../../shared/studies/numbers.ts";
import type { Json, State } from "../../../../shared/studies/study.ts";
import { Refusal } from "../../../platform/errors.ts";
import { newId } from "../../../platform/ids.ts";

type Batches = AsyncIterable<State[]>;

export async function* jsonLines(batches: Batches): AsyncGenerator<string> {
  for await (const rows of batches) yield rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export async function* jsonArray(batches: Batches): AsyncGenerator<string> {
  let opening = "[";
  for await (const rows of batches) {
    if (rows.length === 0) continue;
    yield opening + JSON.stringify(rows, null, 2).slice(1, -2);
    opening = ",";
  }
  yield opening === "[" ? "[]\n" : "\n]\n";
}

/** A spreadsheet would run text that starts like a formula. A negative number is none. */
export const asText = (text: string): string =>
  /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !isNegative(text) ? `'${text}` : text;
const isNegative = (text: string): boolean => text.startsWith("-") && readNumber(text).value !== null;

export interface Table {
  /** The columns that are there even when no row is. */
  columns: string[];
  /** The field whose keys become columns, and how deep. */
  spread: string[];
  depth: number;
}

function flatten(row: State, { spread, depth }: Table): [string, string][] {
  const cells: [string, string][] = [];
  const add = (column: string, value: Json, levels: number): void => {
    const isObject = typeof value === "object" && value !== null;
    if (isObject && !Array.isArray(value) && levels > 0)
      for (const [key, inner] of Object.entries(value)) add(`${column}.${key}`, inner, levels - 1);
    else
      cells.push([
        column,
        isObject ? JSON.stringify(value) : typeof value === "string" ? asText(value) : String(value ?? ""),
      ]);
  };
  for (const [column, value] of Object.entries(row)) {
    if (!spread.includes(column)) add(column, value, 0);
    else if (value !== null) add(column, value, depth);
  }
  return cells;
}

const LINES_PER_CHUNK = 500;

/**
 * The header needs every row's keys, so the rows wait in a file in `folder` meanwhile. Reading them twice from
 * the database would lose a value whose key appeared in between.
 */
export async function* csv(batches: Batches, table: Table, folder: string): AsyncGenerator<string> {
  const { stringify } = await import("csv-stringify/sync");
  const numbers = new Map(table.columns.map((column, index) => [column, index]));
  async function* spooled(): AsyncGenerator<string> {
    for await (const rows of batches) {
      const lines = rows.map((row) =>
        flatten(row, table).flatMap(([column, cell]) => {
          if (!numbers.has(column)) numbers.set(column, numbers.size);
          return [numbers.get(column), cell];
        }),
      );
      if (numbers.size > LIMITS.study.csvColumns)
        throw new Refusal(
          "too_large",
          `This would have over ${LIMITS.study.csvColumns.toLocaleString("en")} columns. Export it as JSONL.`,
        );
      // Readline also ends a line at these two, which JSON leaves as they are.
      yield lines
        .map(
          (cells) =>
            `${JSON.stringify(cells).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`,
        )
        .join("");
    }
  }
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const path = join(folder, newId());
  let input: ReadStream | undefined;
  try {
    await pipeline(spooled(), createWriteStream(path, { mode: 0o600 }));
    const header = [...numbers.keys()].sort();
    const places = new Map(header.map((column, place) => [numbers.get(column), place]));
    const write = (records: string[][]): string => stringify(records, { eof: false, quoted_match: /\r/ });
    yield write([header]);
    const records: string[][] = [];
    input = createReadStream(path);
    for await (const line of createInterface({ input })) {
      const cells = JSON.parse(line);
      const record = Array<string>(header.length).fill("");
      for (let index = 0; index < cells.length; index += 2)
        record[places.get(cells[index]) ?? 0] = cells[index + 1];
      if (records.push(record) === LINES_PER_CHUNK) yield `\n${write(records.splice(0))}`;
    }
    if (records.length > 0) yield `\n${write(records)}`;
  } finally {
    input?.destroy();
    await rm(path, { force: true });
  }
}
