import { useMutation, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Turn, TurnChange, UndoResult } from "../../../shared/conversations.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { toast, toastError } from "../../ui/toast.tsx";
import { TextDiff } from "../documents/TextDiff.tsx";
import { PageLink } from "../pages/navigation.tsx";

const FIRST_PAGES = 5;

const VERBS: Record<TurnChange["kind"], string> = {
  created: "created",
  edited: "edited",
  renamed: "renamed",
  labelled: "labelled",
  moved: "moved",
  trashed: "moved to the trash",
  restored: "restored",
  task: "tasks changed",
  automation: "automation changed",
};

const describe = ({ kind, from }: TurnChange): string =>
  from ? `${VERBS[kind]} from “${from}”` : VERBS[kind];

function Diff({ runId, index }: { runId: string; index: number }): ReactNode {
  const query = useQuery({
    queryKey: ["change", runId, index],
    queryFn: () => api("GET /api/runs/{runId}/changes/{index}", { runId, index }),
    refetchOnWindowFocus: false,
  });
  return (
    <div className="rounded-lg border p-3">
      <Loaded query={query}>{(texts) => <TextDiff {...texts} />}</Loaded>
    </div>
  );
}

/** All that a turn did to one page. */
function ChangedPage({
  runId,
  pageId,
  changes,
}: {
  runId: string;
  pageId: string;
  changes: TurnChange[];
}): ReactNode {
  const [open, setOpen] = useState(false);
  const title = changes.at(-1)?.title;
  const texts = changes.filter(({ hasText }) => hasText);
  return (
    <li className="flex min-h-8 items-center gap-2 pr-1 pl-3">
      <span className="wrap-anywhere min-w-0 flex-1 py-1">
        {changes[0]?.kind === "automation" ? (
          <span className="font-medium">{title}</span>
        ) : (
          <PageLink pageId={pageId} className="font-medium hover:underline">
            {title}
          </PageLink>
        )}{" "}
        <span className="text-muted">{[...new Set(changes.map(describe))].join(", ")}</span>
      </span>
      {texts.length > 0 && (
        <Button
          variant="ghost"
          size="sm"
          aria-label={`Review changes to ${title}`}
          onClick={() => setOpen(true)}
        >
          Review
        </Button>
      )}
      {open && (
        <Dialog title={`Changes to “${title}”`} size="lg" onClose={() => setOpen(false)}>
          {texts.map(({ index }) => (
            <Diff key={index} runId={runId} index={index} />
          ))}
        </Dialog>
      )}
    </li>
  );
}

function Skipped({ skipped, changes }: Pick<UndoResult, "skipped"> & Pick<Turn, "changes">): ReactNode {
  return (
    <div role="status" className="wrap-anywhere flex flex-col gap-2 border-t bg-warning-soft px-3 py-2">
      <p className="font-medium">Not everything was undone</p>
      {skipped.map(({ index, reason, passages }) => (
        <div key={index}>
          <span className="font-medium">
            {changes.find((change) => change.index === index)?.title ?? "A page"}:
          </span>{" "}
          {reason}
          {[...new Set(passages)].map((passage) => (
            <blockquote
              key={passage}
              className="mt-1 line-clamp-3 whitespace-pre-wrap border-warning border-l-2 pl-2"
            >
              {passage}
            </blockquote>
          ))}
        </div>
      ))}
    </div>
  );
}

/** The pages that a turn changed, with their diffs and the way to take them back. */
export function Changes({ turn, canUndo }: { turn: Turn; canUndo: boolean }): ReactNode {
  const { runId, changes, undone } = turn;
  const [all, setAll] = useState(false);
  const undo = useMutation({
    mutationFn: () => api("POST /api/runs/{runId}/undo", { runId }),
    onSuccess(result) {
      if (result.undone + result.skipped.length === 0) toast("Nothing was left to undo.");
    },
    onError: toastError,
  });
  const pageIds = [...new Set(changes.map(({ pageId }) => pageId))];
  const shown = all || pageIds.length <= FIRST_PAGES + 1 ? pageIds : pageIds.slice(0, FIRST_PAGES);
  const skipped = undo.data?.skipped ?? [];
  return (
    <section aria-label="Changes" className="overflow-hidden rounded-lg border text-[13px]">
      <div className="flex min-h-9 items-center justify-between gap-2 bg-subtle pr-1 pl-3">
        <span className="truncate font-medium">
          {undone
            ? `${undone.complete && skipped.length === 0 ? "Undone" : "Partly undone"} by ${undone.by.name}`
            : `${pageIds.length} ${pageIds.length === 1 ? "page" : "pages"} changed`}
        </span>
        {canUndo && !undone?.complete && (
          <Button variant="ghost" size="sm" icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate()}>
            Undo this turn
          </Button>
        )}
      </div>
      <ul className="py-1">
        {shown.map((pageId) => (
          <ChangedPage
            key={pageId}
            runId={runId}
            pageId={pageId}
            changes={changes.filter((change) => change.pageId === pageId)}
          />
        ))}
      </ul>
      {shown.length < pageIds.length && (
        <Button variant="ghost" size="sm" className="mb-1 ml-1" onClick={() => setAll(true)}>
          Show {pageIds.length - shown.length} more
        </Button>
      )}
      {undone && !undo.data && (
        <p className="border-t px-3 py-2 text-muted">Whatever people had changed since was kept.</p>
      )}
      {skipped.length > 0 && <Skipped skipped={skipped} changes={changes} />}
    </section>
  );
}
