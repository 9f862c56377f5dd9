import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { bulkActions } from "./actions.tsx";
import type { Selection } from "./useSelection.ts";

/** Says how much is selected, and offers what can be done with it. */
export function SelectionBar({ selection, total }: { selection: Selection; total: number }): ReactNode {
  const { items, busy, loaded } = selection;
  const clear = (): void => selection.set([]);
  return (
    <section
      aria-label="Selection"
      className="-mx-1 flex h-9 flex-1 items-center gap-0.5 overflow-x-auto rounded-lg bg-subtle px-1"
    >
      <IconButton icon={X} label="Clear selection" shortcut="Esc" onClick={clear} />
      <span role="status" className="flex shrink-0 items-center gap-2 px-1 font-medium tabular-nums">
        {busy && <Spinner />}
        {busy
          ? `Selecting… ${loaded > 0 ? loaded.toLocaleString() : ""}`
          : `${items.length.toLocaleString()} selected`}
      </span>
      {items.length < total && (
        <Button
          variant="ghost"
          size="sm"
          disabled={busy}
          onClick={() => selection.setSpan({ from: 0, to: total - 1 })}
        >
          Select all
        </Button>
      )}
      <span className="flex-1" />
      {bulkActions(items, clear).map(({ label, icon, onSelect }) => (
        <Button key={label} variant="ghost" size="sm" icon={icon} disabled={busy} onClick={onSelect}>
          <span className="@max-2xl:sr-only">{label}</span>
        </Button>
      ))}
    </section>
  );
}
