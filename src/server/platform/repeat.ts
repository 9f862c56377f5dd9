/**
 * Runs `work` again and again, resting `restMs` between. Of several failures in a row, only the first is
 * reported. `stop` resolves once no work is going on.
 */
export function repeat(
  restMs: number,
  work: () => Promise<void>,
  report: (error: unknown) => void,
): { stop(): Promise<void> } {
  let working = Promise.resolve();
  let isFailing = false;
  let isStopped = false;
  const attempt = async (): Promise<void> => {
    try {
      await work();
      isFailing = false;
    } catch (error) {
      if (!isFailing) report(error);
      isFailing = true;
    }
    if (!isStopped) timer.refresh();
  };
  const timer = setTimeout(() => {
    working = attempt();
  }, restMs).unref();
  return {
    stop() {
      isStopped = true;
      clearTimeout(timer);
      return working;
    },
  };
}
