import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "../ui/Button.tsx";
import { EmptyState, ErrorState } from "../ui/states.tsx";
import { useRetryInOutage } from "../ui/useRetryInOutage.ts";

/** A reload also mends the usual cause: a file of the app that a newer build has replaced. */
export function Crashed({ error }: { error: unknown }): ReactNode {
  const reload = (): void => location.reload();
  useRetryInOutage(error, reload);
  return <ErrorState error={error} onRetry={reload} />;
}

export function NotFound({ what = "page" }: { what?: string }): ReactNode {
  return (
    <EmptyState
      icon={SearchX}
      title={`This ${what} is not available`}
      description="It may have been deleted, or you may not have access to it."
    >
      <Link to="/" className={buttonClass()}>
        Go home
      </Link>
    </EmptyState>
  );
}
