import { useMutation } from "@tanstack/react-query";
import { FileText, RotateCcw } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, useRef } from "react";
import type { PageRef, Turn } from "../../../shared/conversations.ts";
import { api } from "../../api.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { toastError } from "../../ui/toast.tsx";
import { PageLink } from "../pages/navigation.tsx";
import { CopyButton } from "./CopyButton.tsx";
import { hangUp } from "./source.ts";

const count = new Intl.NumberFormat("en");

export function Sources({ pages }: { pages: PageRef[] }): ReactNode {
  return (
    <ul aria-label="Pages used" className="flex flex-wrap gap-1.5">
      {pages.map(({ id, title }) => (
        <li key={id} className="min-w-0">
          <PageLink
            pageId={id}
            className="flex h-6 max-w-56 items-center gap-1 rounded-md border px-1.5 text-muted text-xs hover:bg-hover hover:text-ink"
          >
            <FileText aria-hidden className="size-3.5!" />
            <span className="truncate">{title}</span>
          </PageLink>
        </li>
      ))}
    </ul>
  );
}

/** What can be done with a turn that has ended, and what it cost. */
export function TurnFooter({ turn, onRetried }: { turn: Turn; onRetried?: () => void }): ReactNode {
  const { runId, state, answer, usage, model } = turn;
  const id = useRef<string>(undefined);
  const retry = useMutation({
    async mutationFn(): Promise<void> {
      id.current ??= nanoid();
      await api.fetch("POST /api/runs/{runId}/retry", { runId, id: id.current }).then(hangUp);
      id.current = undefined;
    },
    onSuccess: onRetried,
    onError: toastError,
  });
  const tokens = usage ? usage.inputTokens + usage.outputTokens : 0;
  const cached = usage?.cachedTokens ? ` (${count.format(usage.cachedTokens)} from the cache)` : "";
  return (
    <footer className="flex items-center gap-0.5 text-muted text-xs">
      {state === "stopped" && <span className="mr-1.5 font-medium">Stopped</span>}
      {answer?.content && <CopyButton label="Copy answer" text={() => answer.content} />}
      {onRetried &&
        (state === "failed" ? (
          <Button
            size="sm"
            icon={RotateCcw}
            busy={retry.isPending}
            className="text-ink text-sm"
            onClick={() => retry.mutate()}
          >
            Retry
          </Button>
        ) : (
          <IconButton
            size="sm"
            icon={RotateCcw}
            label="Retry"
            disabled={retry.isPending}
            onClick={() => retry.mutate()}
          />
        ))}
      {usage && tokens > 0 && (
        <span
          className="ml-1.5 truncate"
          title={`${count.format(usage.inputTokens)} in${cached}, ${count.format(usage.outputTokens)} out`}
        >
          {count.format(tokens)} tokens{model && ` · ${model}`}
        </span>
      )}
    </footer>
  );
}
