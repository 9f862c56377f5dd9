import type { ReactNode } from "react";
import { createStore } from "./store.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const minutes = createStore(0);
setInterval(() => minutes.set(minutes.get() + 1), MINUTE);

function describe(time: Date): string {
  const ahead = time.getTime() - Date.now();
  const distance = Math.abs(ahead);
  if (distance < MINUTE) return "just now";
  if (distance < HOUR) return relative.format(Math.trunc(ahead / MINUTE), "minute");
  if (distance < DAY) return relative.format(Math.trunc(ahead / HOUR), "hour");
  if (distance < 8 * DAY) return relative.format(Math.round(ahead / DAY), "day");
  return date.format(time);
}

/** "5 minutes ago", kept current, with the exact time on hover. */
export function RelativeTime({ at, className }: { at: string; className?: string }): ReactNode {
  minutes.use();
  const time = new Date(at);
  return (
    <time dateTime={at} title={exact.format(time)} className={className}>
      {describe(time)}
    </time>
  );
}
