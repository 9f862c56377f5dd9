import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Suggestion } from "../../../shared/hygiene.ts";
import type { LibraryItem } from "../../../shared/library.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { FileThumb } from "../library/FileTile.tsx";
import { folderOf, formatCount, formatDate, formatSize } from "../library/format.ts";
import { PageLink } from "../pages/navigation.tsx";
import { apply, dismiss } from "./actions.ts";
import { SUGGESTION_KINDS } from "./kinds.ts";

function factsOf({ file }: LibraryItem): string {
  if (!file) return "";
  const { width, height, size, date, kind } = file;
  return `${formatSize(size)} · ${kind === "image" && width ? `${width} × ${height}` : formatDate(date)}`;
}

const placeOf = (item: LibraryItem): string => folderOf(item) || "Top of the drive";

function Copy({ item, stays }: { item: LibraryItem; stays: boolean }): ReactNode {
  return (
    <li className="min-w-0">
      <PageLink pageId={item.id} title={item.path} className="relative block rounded-lg p-1.5 hover:bg-hover">
        <FileThumb item={item} className="aspect-4/3 w-full rounded-md border" />
        <span
          className={cx(
            "absolute top-3 left-3 rounded px-1.5 py-0.5 font-medium text-xs",
            stays ? "bg-success-soft text-success" : "bg-danger-soft text-danger",
          )}
        >
          {stays ? "Stays" : "Goes"}
        </span>
        <span className="mt-1.5 block truncate font-medium">{item.title}</span>
        <span className="block truncate text-muted text-xs">{placeOf(item)}</span>
        <span className="block truncate text-muted text-xs">{factsOf(item)}</span>
      </PageLink>
    </li>
  );
}

/** Copies are shown side by side, and a lone file or folder as one line. */
export function SuggestionCard({ suggestion }: { suggestion: Suggestion }): ReactNode {
  const { kind, keep, trash, count, saves } = suggestion;
  const { why, noun } = SUGGESTION_KINDS[kind];
  const action = useMutation({ mutationFn: (act: typeof dismiss) => act(suggestion) });
  const subject = keep ?? trash[0];
  if (!subject) return null;
  const notes = keep ? [why, `frees ${formatSize(saves)}`] : [why, placeOf(subject), factsOf(subject)];
  return (
    <li aria-label={subject.title} className="rounded-lg border">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 px-3 py-2.5">
        {!keep && <FileThumb item={subject} />}
        <div className="min-w-0 flex-1 basis-44">
          <PageLink pageId={subject.id} className="block truncate font-medium hover:underline">
            {subject.title}
          </PageLink>
          <p className="wrap-anywhere text-muted text-xs">{notes.filter(Boolean).join(" · ")}</p>
        </div>
        <div className="ml-auto flex gap-1">
          <Button
            variant="ghost"
            size="sm"
            disabled={action.isPending}
            onClick={() => action.mutate(dismiss)}
          >
            Dismiss
          </Button>
          <Button size="sm" icon={Trash2} busy={action.isPending} onClick={() => action.mutate(apply)}>
            Trash {keep && formatCount(count, ...noun)}
          </Button>
        </div>
      </div>
      {keep && (
        <ul className="grid grid-cols-[repeat(auto-fill,minmax(8.5rem,1fr))] px-1.5 pb-1.5">
          {[keep, ...trash].map((item) => (
            <Copy key={item.id} item={item} stays={item === keep} />
          ))}
          {count > trash.length && (
            <li className="m-auto p-3 text-muted">and {(count - trash.length).toLocaleString()} more</li>
          )}
        </ul>
      )}
    </li>
  );
}
