import { z } from "zod";
import { LIMITS } from "../../shared/limits.ts";

/** A title or a name: one line, in NFC, so that equal-looking names are equal. */
export const Title = z
  .string()
  .overwrite((text) =>
    text
      .replace(/[\r\n\t]+/g, " ")
      .trim()
      .normalize("NFC"),
  )
  .min(1, "must not be empty")
  .max(LIMITS.titleChars);

export const Id = z.string().min(1).max(64);

const METADATA_CHARS = 100_000;

export const Metadata = z
  .record(z.string(), z.unknown())
  .refine((value) => JSON.stringify(value).length <= METADATA_CHARS, "is too long");

export const Paging = {
  cursor: z.string().max(2000).optional().describe("The nextCursor of the previous answer."),
  limit: z.number().int().min(1).max(LIMITS.listItems).default(200),
};

export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

/** A list that is never long enough to need a second page. */
export const whole = <T>(items: T[]): { items: T[]; nextCursor: null } => ({ items, nextCursor: null });

/** Cuts a query's `limit + 1` rows down to one page, and gives the cursor of the next. */
export function pageOf<T>(
  rows: T[],
  limit: number,
  cursorOf: (last: T) => string,
): { rows: T[]; nextCursor: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), nextCursor: last ? cursorOf(last) : null };
}
