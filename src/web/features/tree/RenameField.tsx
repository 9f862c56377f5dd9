import { type ReactNode, useEffect, useRef } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { renamePage } from "../pages/changes.ts";

/** Enter or leaving the field keeps the new name; Escape keeps the old one. */
export function RenameField({ page, onDone }: { page: PageSummary; onDone: () => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, []);
  return (
    <input
      ref={input}
      aria-label="Page name"
      defaultValue={page.title}
      maxLength={LIMITS.titleChars}
      className="h-6 min-w-0 flex-1 rounded bg-canvas px-1 text-ink outline-offset-0 max-md:text-base"
      onBlur={(event) => {
        renamePage(page, event.target.value);
        onDone();
      }}
      onKeyDown={({ key, currentTarget: field, nativeEvent }) => {
        if (nativeEvent.isComposing || (key !== "Enter" && key !== "Escape")) return;
        if (key === "Escape") field.value = page.title;
        field.closest<HTMLElement>("[role=treeitem]")?.focus();
      }}
    />
  );
}
