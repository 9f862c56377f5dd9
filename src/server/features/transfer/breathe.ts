import { setImmediate } from "node:timers/promises";

const SLICE_MS = 5;
let since = 0;

/**
 * Lets other requests run, if long work has held the event loop for a while. Awaiting SQLite does not:
 * its promises settle at once.
 */
export async function breathe(): Promise<void> {
  if (performance.now() - since < SLICE_MS) return;
  await setImmediate();
  since = performance.now();
}
