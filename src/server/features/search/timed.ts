import { createContext, Script } from "node:vm";

const context = createContext({});
const call = new Script("work()");

/** Runs synchronous work, and gives undefined if it had to be stopped. This stops a regex in mid-match too. */
export function timed<T>(milliseconds: number, work: () => T): T | undefined {
  if (milliseconds < 1) return undefined;
  context.work = work;
  try {
    return call.runInContext(context, { timeout: Math.floor(milliseconds) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    // A regex that backtracks over a very long line can run out of stack before it runs out of time.
    if (error instanceof RangeError) return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
