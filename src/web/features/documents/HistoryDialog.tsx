import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { History, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Page, Version } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { authorLabel } from "../../editor/authorship.ts";
import type { Session } from "../../editor/sync/session.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { Button } from "../../ui/Button.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { EmptyState, ErrorState, FormError, LoadingState } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { TextDiff } from "./TextDiff.tsx";

const KINDS: Record<Version["kind"], string> = {
  create: "Created",
  typing: "Edited",
  write: "Edited",
  restore: "Restored a version",
  undo: "Undid a turn",
};

function Changes({ pageId, version }: { pageId: string; version: Version }): ReactNode {
  const read = (number: number): Promise<{ content: string }> =>
    api("GET /api/pages/{pageId}/versions/{number}", { pageId, number });
  const { data, error, refetch } = useQuery({
    queryKey: ["version", pageId, version.previous, version.number],
    queryFn: () => Promise.all([read(version.previous), read(version.number)]),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 30_000,
  });
  if (data) return <TextDiff before={data[0].content} after={data[1].content} />;
  return error ? <ErrorState error={error} onRetry={refetch} /> : <LoadingState />;
}

function VersionRow({
  version,
  current,
  onPick,
}: {
  version: Version;
  current: boolean;
  onPick: () => void;
}): ReactNode {
  const [first] = version.authors;
  return (
    <li>
      <button
        type="button"
        aria-current={current}
        className="flex w-full items-center gap-2.5 rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-hover aria-[current=true]:bg-accent-soft"
        onClick={onPick}
      >
        {first && <Avatar author={first} />}
        <span className="min-w-0">
          <span className="block truncate font-medium">{version.authors.map(authorLabel).join(", ")}</span>
          <span className="block text-muted text-xs">
            {KINDS[version.kind]} · <RelativeTime at={version.at} />
          </span>
        </span>
      </button>
    </li>
  );
}

interface Props {
  page: Page;
  session: Session;
  onClose: () => void;
}

export default function HistoryDialog({ page, session, onClose }: Props): ReactNode {
  const pageId = page.id;
  const { unsaved } = session.status.use();
  const [picked, setPicked] = useState<number>();
  const list = useInfiniteQuery({
    // Edits still on their way belong in the list as soon as they are saved.
    queryKey: ["versions", pageId, unsaved],
    queryFn: ({ pageParam }) => api("GET /api/pages/{pageId}/versions", { pageId, cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    gcTime: 0,
  });
  // What the reader has seen: whatever others write while the dialog is open survives a restore.
  const seen = useQuery({
    queryKey: ["restore-base", pageId, unsaved],
    queryFn: async () => (await api("GET /api/pages/{pageId}", { pageId })).version ?? null,
    enabled: page.can.edit,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const restore = useMutation({
    mutationFn: (number: number) =>
      api("POST /api/pages/{pageId}/versions/{number}/restore", {
        pageId,
        number,
        baseVersion: seen.data ?? undefined,
      }),
    onSuccess({ skipped }) {
      if (skipped.length > 0) return;
      toast("Version restored. The text it replaced is still in History.");
      onClose();
    },
  });

  if (restore.data?.skipped.length) {
    return (
      <Dialog
        size="md"
        title="Restored, except where someone has just written"
        description="These passages were changed while you were looking, so they were left as they are. Each shows what restoring would have done."
        onClose={onClose}
      >
        {restore.data.skipped.map(({ current, wanted }) => (
          <TextDiff key={current + wanted} before={current} after={wanted} />
        ))}
      </Dialog>
    );
  }

  const versions = list.data?.pages.flatMap(({ items }) => items);
  const version = versions?.find(({ number }) => number === picked) ?? versions?.[0];
  return (
    <Dialog size="lg" title="History" onClose={onClose}>
      {!versions &&
        (list.error ? <ErrorState error={list.error} onRetry={list.refetch} /> : <LoadingState />)}
      {versions?.length === 0 && (
        <EmptyState
          icon={History}
          title="No versions yet"
          description="They appear here as people and agents write."
        />
      )}
      {versions && version && (
        <>
          <div className="flex h-[70vh] min-h-0 gap-4 max-md:flex-col">
            <ul aria-label="Versions" className="shrink-0 overflow-y-auto max-md:max-h-40 md:w-64">
              {versions.map((item) => (
                <VersionRow
                  key={item.number}
                  version={item}
                  current={item === version}
                  onPick={() => setPicked(item.number)}
                />
              ))}
              {list.hasNextPage && (
                <li className="p-2">
                  <Button size="sm" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
                    Show older
                  </Button>
                </li>
              )}
            </ul>
            <section
              key={version.number}
              aria-label="Changes"
              // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region needs the keyboard
              tabIndex={0}
              className="min-h-0 min-w-0 flex-1 overflow-y-auto rounded-lg border p-4"
            >
              <Changes pageId={pageId} version={version} />
            </section>
          </div>
          <FormError error={restore.error} />
          {page.can.edit && (
            <DialogActions>
              <Button
                variant="primary"
                icon={RotateCcw}
                busy={restore.isPending}
                disabled={version === versions[0] || seen.isPending}
                onClick={() => restore.mutate(version.number)}
              >
                Restore this version
              </Button>
            </DialogActions>
          )}
        </>
      )}
    </Dialog>
  );
}
