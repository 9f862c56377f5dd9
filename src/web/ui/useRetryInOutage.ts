import { useEffect, useEffectEvent } from "react";
import { isOutage, OUTAGE_RETRY_MS } from "../../shared/outages.ts";

/** Tries again by itself after a failure that an outage caused. Queries do so without this. */
export function useRetryInOutage(error: unknown, retry: () => void): void {
  const onDue = useEffectEvent(retry);
  useEffect(() => {
    if (!isOutage(error)) return;
    const timer = setTimeout(onDue, OUTAGE_RETRY_MS);
    return () => clearTimeout(timer);
  }, [error]);
}
