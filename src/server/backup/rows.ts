import { promisify } from "node:util";
import { deflateRaw, inflateRaw } from "node:zlib";

/** A row as SQLite holds it, by the position of its columns. */
export type Value = string | number | Buffer | null;
export type Row = Value[];

/** JSON has no bytes: they are their Base64, alone in an array. */
type Written = string | number | [string] | null;

export function packRows(rows: Row[]): Promise<Buffer> {
  const write = (value: Value): Written => (Buffer.isBuffer(value) ? [value.toString("base64")] : value);
  return promisify(deflateRaw)(JSON.stringify(rows.map((row) => row.map(write))), { level: 1 });
}

export async function unpackRows(packed: Buffer): Promise<Row[]> {
  const rows: Written[][] = JSON.parse((await promisify(inflateRaw)(packed)).toString());
  return rows.map((row) =>
    row.map((value) => (Array.isArray(value) ? Buffer.from(value[0], "base64") : value)),
  );
}
