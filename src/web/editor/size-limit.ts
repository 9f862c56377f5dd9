import { EditorState } from "@codemirror/state";
import { ySyncAnnotation } from "y-codemirror.next";
import { LIMITS } from "../../shared/limits.ts";
import { toast } from "../ui/toast.tsx";

/** Refuses a local edit that would grow the document past what the server takes. */
export const sizeLimit = EditorState.transactionFilter.of((transaction) => {
  const { length, newLength } = transaction.changes;
  if (newLength <= Math.max(length, LIMITS.documentChars) || transaction.annotation(ySyncAnnotation))
    return transaction;
  const limit = LIMITS.documentChars.toLocaleString("en");
  toast(`That was not added: a document holds up to ${limit} characters.`, { tone: "error" });
  return [];
});
