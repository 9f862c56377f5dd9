/** The library fills the rectangle up to a sheet's furthest cell. Up to this many cells, that is cheap. */
const PADDED_CELLS = 10_000_000;

const BLANK_CELL = /<(?:\w+:)?c\s[^<>]*\/>/g;
/** The tag of a row or a cell, up to the end of its address. */
const ADDRESS = /(<(?:\w+:)?(?:row|c)\s(?:[^<>]*?\s)?r=["'])([A-Z]{0,3})(\d+)/g;

const columnNumber = (name: string): number =>
  [...name].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);

const columnName = (number: number): string =>
  number > 0 ? columnName(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "";

/** A worksheet's XML without its empty columns and rows; undefined if it is small enough as it is. */
export function compactSheet(xml: string): string | undefined {
  const filled = xml.replace(BLANK_CELL, "");
  const names = new Set<string>();
  let lastRow = 0;
  for (const [, , column, row] of filled.matchAll(ADDRESS)) {
    if (column) names.add(column);
    lastRow = Math.max(lastRow, Number(row));
  }
  const columns = [...names].sort((a, b) => columnNumber(a) - columnNumber(b));
  if (lastRow * columnNumber(columns.at(-1) ?? "") <= PADDED_CELLS) return undefined;
  const renamed = new Map(columns.map((name, index) => [name, columnName(index + 1)]));
  let [previous, count] = ["", 0];
  return filled.replace(ADDRESS, (_, tag: string, column: string, row: string) => {
    if (row !== previous) [previous, count] = [row, count + 1];
    return `${tag}${renamed.get(column) ?? ""}${count}`;
  });
}
