const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A number as people type it. A comma is refused: it separates thousands in some countries and decimals in others. */
export function readNumber(typed: string): { value: number | null; problem?: string } {
  const text = typed.normalize("NFKC").replace("\u2212", "-").trim();
  const value = Number(text);
  if (text === "") return { value: null };
  if (DECIMAL.test(text) && Number.isFinite(value)) return { value };
  return {
    value: null,
    problem: text.includes(",") ? "Enter a number without commas, like 1250.5." : "Enter a number.",
  };
}
