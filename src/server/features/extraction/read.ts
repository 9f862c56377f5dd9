import { LIMITS } from "../../../shared/limits.ts";
import { normalizeText } from "../../../shared/text.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Extract, Format } from "./formats.ts";
import { textLikeness } from "./likeness.ts";

const VALUE_CHARS = 500;

/** Each library is loaded with the first file that needs it. */
const READERS: Record<
  Format,
  { name: string; load(): Promise<(bytes: Buffer) => Extract | Promise<Extract>> }
> = {
  text: { name: "text", load: async () => (await import("./readers/text.ts")).readText },
  html: { name: "a web page", load: async () => (await import("./readers/html.ts")).readHtml },
  pdf: { name: "a PDF", load: async () => (await import("./readers/pdf.ts")).readPdf },
  docx: { name: "a Word document", load: async () => (await import("./readers/office.ts")).readDocx },
  xlsx: { name: "an Excel workbook", load: async () => (await import("./readers/office.ts")).readXlsx },
  pptx: { name: "a presentation", load: async () => (await import("./readers/office.ts")).readPptx },
  image: { name: "an image", load: async () => (await import("./readers/image.ts")).readImage },
};

/** Neither database stores a lone surrogate, and PostgreSQL refuses NUL. */
export const storable = (text: string, chars: number): string =>
  text.slice(0, chars).replaceAll("\0", "").toWellFormed();

/** Programs with no clock write 1601, 1970 or 1980, and cameras with a wrong one anything. */
const isPlausible = (date: number): boolean =>
  date >= Date.UTC(1981, 0) && date <= Date.now() + 2 * 86_400_000;

function tidy({ text: whole = "", metadata = {}, date, likeness, ...rest }: Extract): Extract {
  const { textChars } = LIMITS.indexing;
  const text = normalizeText(storable(whole, textChars));
  const values = Object.entries({ ...metadata, truncated: whole.length > textChars || undefined })
    .map(([name, value]) => [
      name,
      typeof value === "string" ? storable(value, VALUE_CHARS).replace(/\s+/g, " ").trim() : value,
    ])
    .filter(([, value]) => value !== "" && value != null);
  return {
    ...rest,
    text,
    metadata: Object.fromEntries(values),
    date: date && isPlausible(date) ? date : undefined,
    likeness: likeness ?? textLikeness(text),
  };
}

/** What is wrong with the file is in the result. It throws only if a library cannot be loaded. */
export async function readFile(format: Format, bytes: Buffer): Promise<Extract> {
  const { name, load } = READERS[format];
  const read = await load();
  try {
    return tidy(await read(bytes));
  } catch (error) {
    if (error instanceof Refusal) return { error: error.message };
    return { error: `It could not be read as ${name}. It may be damaged, or have the wrong extension.` };
  }
}
