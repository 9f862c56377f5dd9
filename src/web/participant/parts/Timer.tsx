import type { ReactNode } from "react";
import type { Shown } from "../../../shared/studies/participation.ts";
import { cx } from "../../ui/cx.ts";
import { asClock, useSecondsLeft } from "../context.ts";

export function Timer({ props }: Shown<"timer">): ReactNode {
  const {
    endsAt,
    warning = 0,
    runningLabel = "Time left",
    warningLabel = "Time is nearly up",
    expiredLabel = "Time is up",
  } = props;
  const left = useSecondsLeft(endsAt);
  if (!props.visible) return null;
  return (
    <p
      className={cx(
        "flex gap-2 self-start rounded-full px-4 py-1.5",
        left <= warning ? "bg-warning-soft text-warning" : "bg-subtle",
      )}
    >
      <span aria-live="polite">
        {left === 0 ? expiredLabel : left <= warning ? warningLabel : runningLabel}
      </span>
      <span role="timer" className="font-semibold tabular-nums">
        {asClock(Math.min(left, Math.ceil(props.duration)))}
      </span>
    </p>
  );
}
