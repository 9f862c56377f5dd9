import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button.tsx";
import { errorMessage } from "./errorMessage.ts";
import { Spinner } from "./Spinner.tsx";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  description?: ReactNode;
  /** Buttons for what to do next. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, description, children }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-lg flex-col items-center px-6 py-12 text-center">
      <span className="mb-3 rounded-xl bg-subtle p-3 text-muted">
        <Icon aria-hidden className="size-5" />
      </span>
      <h2 className="font-semibold text-base">{title}</h2>
      {description && <p className="mt-1 text-muted">{description}</p>}
      {children && <div className="mt-4 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

export function LoadingState({ label = "Loading" }: { label?: string }): ReactNode {
  return (
    <div role="status" className="m-auto flex animate-late items-center justify-center p-12 text-muted">
      <Spinner className="size-5" />
      <span className="sr-only">{label}</span>
    </div>
  );
}

interface ErrorProps {
  error: unknown;
  title?: string;
  onRetry?: () => void;
}

export function ErrorState({ error, title = "This did not load", onRetry }: ErrorProps): ReactNode {
  return (
    <EmptyState icon={CircleAlert} title={title} description={errorMessage(error)}>
      {onRetry && <Button onClick={() => onRetry()}>Try again</Button>}
    </EmptyState>
  );
}

/** Why a form was refused; nothing when `error` is null. */
export function FormError({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <p role="alert" className="rounded-md bg-danger-soft px-3 py-2 text-danger">
      {errorMessage(error)}
    </p>
  );
}
