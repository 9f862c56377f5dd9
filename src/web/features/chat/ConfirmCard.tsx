import { useMutation } from "@tanstack/react-query";
import { Lock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Confirm } from "../../../shared/conversations.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { FormError } from "../../ui/states.tsx";

const KINDS = {
  destructive: { icon: TriangleAlert, tone: "text-danger", title: "Allow this action?", variant: "danger" },
  disclosure: { icon: Lock, tone: "text-warning", title: "Share restricted content?", variant: "primary" },
} as const;

/** What a paused run asks of the person who started it. The summary is the server's, never the model's. */
export function ConfirmCard({ runId, confirm }: { runId: string; confirm: Confirm }): ReactNode {
  const { icon: Icon, tone, title, variant } = KINDS[confirm.reason];
  const { mutate, isPending, isSuccess, variables, error } = useMutation({
    mutationFn: (approve: boolean) =>
      api("POST /api/runs/{runId}/confirm", { runId, confirmId: confirm.confirmId, approve }),
  });
  const answered = isPending || isSuccess;
  return (
    <section aria-label={title} className="flex flex-col gap-2 rounded-lg border bg-raised p-3 shadow-xs">
      <h3 className="flex items-center gap-2 font-semibold">
        <Icon aria-hidden className={tone} /> {title}
      </h3>
      <p className="wrap-anywhere whitespace-pre-wrap">{confirm.summary}</p>
      <FormError error={error} />
      <div className="mt-1 flex flex-wrap items-center gap-2">
        <Button
          variant={variant}
          size="sm"
          disabled={answered}
          busy={answered && variables}
          onClick={() => mutate(true)}
        >
          Allow
        </Button>
        <Button size="sm" disabled={answered} busy={answered && !variables} onClick={() => mutate(false)}>
          Decline
        </Button>
        <span className="ml-auto text-muted text-xs">Only you see this</span>
      </div>
    </section>
  );
}
