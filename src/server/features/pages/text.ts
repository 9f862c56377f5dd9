import { TEXT_TYPES } from "../../../shared/page-types.ts";
import { barred } from "../../access/actor.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Write, Written } from "../../sync/documents.ts";
import { appendDeeds, type Deed } from "../audit/record.ts";
import { reportChange } from "../audit/writes.ts";
import type { Context } from "../operation.ts";
import { requiringType } from "./queries.ts";

export const requireText = requiringType(TEXT_TYPES, "has text");
export const requireDocument = requiringType(["DOCUMENT"], "has Markdown");

/** A key that may write but not read must not get the text back by writing. */
export const mayRead = (context: Context): boolean => !barred(context.actor, "read", "read");

interface TextChange {
  baseVersion: string;
  /** Makes the wanted text from the text of `baseVersion`. */
  edit(base: string): string;
  kind?: Write["kind"];
  merge?: Write["merge"];
  idempotencyKey?: string | undefined;
}

/** The one way that operations change a document's text. */
export async function changeText(context: Context, pageId: string, change: TextChange): Promise<Written> {
  const page = await requireText(context, pageId, "editor");
  await context.turn?.writing?.(page);
  const base = await context.documents.textOf(pageId, change.baseVersion);
  try {
    const written = await context.documents.write(pageId, {
      author: context.actor.author,
      kind: change.kind ?? "write",
      base,
      wanted: change.edit(base),
      merge: change.merge,
      idempotencyKey: change.idempotencyKey,
      async alongside(trx, { before, after }) {
        if (before === after) return;
        const deeds: Deed[] = [];
        await reportChange({ ...context, db: trx, deeds }, { kind: "edited", pageId, before, after });
        await appendDeeds(trx, deeds);
      },
    });
    return mayRead(context) ? written : { ...written, skipped: [] };
  } catch (error) {
    throw error instanceof Refusal && !mayRead(context) ? new Refusal(error.code, error.message) : error;
  }
}
