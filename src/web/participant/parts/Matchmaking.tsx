import type { ReactNode } from "react";
import type { Shown } from "../../../shared/studies/participation.ts";
import { cx } from "../../ui/cx.ts";
import { Spinner } from "../../ui/Spinner.tsx";
import { asClock, useSecondsLeft, useVisit } from "../context.ts";
import { CARD, SECONDARY } from "../styles.ts";

export function Matchmaking({
  id,
  props: { status, groupSize, endsAt, stays },
}: Shown<"matchmaking">): ReactNode {
  const { move, busy } = useVisit();
  const left = useSecondsLeft(endsAt);
  const isPair = groupSize === 2;
  const titles = {
    waiting: isPair ? "Waiting for a partner" : `Waiting for a group of ${groupSize}`,
    matched: isPair ? "You have a partner" : "Your group is complete",
    timed_out: isPair ? "Nobody came in time" : "Not enough people came in time",
    cancelled: "You have stopped waiting",
  };
  const waiting = status === "waiting";
  return (
    <section className={cx(CARD, "flex flex-col items-center gap-3 p-8 text-center")}>
      {waiting && <Spinner className="size-6! text-accent" />}
      <h2 aria-live="polite" className="font-semibold text-xl">
        {titles[status]}
      </h2>
      {waiting && (
        <p className="text-muted">
          Keep this tab open. The wait ends in <span className="tabular-nums">{asClock(left)}</span> at the
          latest.
        </p>
      )}
      {(waiting || (stays && status !== "matched")) && (
        <button
          type="button"
          disabled={busy}
          className={SECONDARY}
          onClick={() => move({ type: waiting ? "cancel" : "rejoin", componentId: id })}
        >
          {waiting ? "Cancel" : "Wait again"}
        </button>
      )}
    </section>
  );
}
