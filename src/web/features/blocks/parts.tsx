import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Lock, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { errorMessage } from "../../ui/errorMessage.ts";
import { isGone } from "../pages/queries.ts";

/** The card that most blocks stand in. */
export function Frame({
  title,
  aside,
  children,
}: {
  title?: ReactNode;
  aside?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-col gap-3 rounded-lg border p-3">
      {(title || aside) && (
        <div className="flex min-h-6 items-center gap-3">
          <div className="min-w-0 flex-1 truncate font-semibold">{title}</div>
          {aside && <div className="shrink-0 text-muted text-xs">{aside}</div>}
        </div>
      )}
      {children}
    </div>
  );
}

export function Quiet({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-16 items-center justify-center gap-2 rounded-md bg-subtle px-3 py-2 text-muted">
      <Icon aria-hidden />
      <span className="wrap-anywhere">{children}</span>
    </div>
  );
}

export const NoFiles = (): ReactNode => <Quiet icon={SearchX}>No files match</Quiet>;

export function Problem({
  title,
  message,
  children,
}: {
  title: string;
  message: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex items-start gap-2.5 rounded-lg bg-danger-soft p-3">
      <CircleAlert aria-hidden className="mt-0.5 text-danger" />
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="font-medium text-danger">{title}</p>
        <p>{message}</p>
      </div>
      {children}
    </div>
  );
}

/** Holds about the space that a result will take, so that blocks below it do not count as in view. */
export function Waiting({ className }: { className: string }): ReactNode {
  return (
    <div role="status" aria-label="Loading" aria-busy className={cx("rounded-md bg-subtle", className)} />
  );
}

interface AnsweredProps<T> {
  answer: UseQueryResult<T>;
  /** What the reader may have no access to. */
  subject: "drive" | "page" | "file";
  waiting: string;
  children: (data: T) => ReactNode;
}

/** A result, or why there is none. A refusal takes the place of what was shown before it. */
export function Answered<T>({ answer, subject, waiting, children }: AnsweredProps<T>): ReactNode {
  const { data, error, refetch } = answer;
  if (isGone(error))
    return <Quiet icon={Lock}>This {subject} is gone, or you do not have access to it</Quiet>;
  if (data !== undefined) return children(data);
  if (!error) return <Waiting className={waiting} />;
  return (
    <Problem title="This did not load" message={errorMessage(error)}>
      <Button size="sm" onClick={() => refetch()}>
        Try again
      </Button>
    </Problem>
  );
}
