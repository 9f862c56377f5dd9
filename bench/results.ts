/** One line of the printed table. Lower is better for both figures. */
export interface Row {
  measure: string;
  ours: number;
  peer: number;
  peerName: string;
  target: string;
  met: boolean;
}

export function percentile(values: number[], fraction: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ??
    Number.NaN
  );
}

export async function timed<T>(work: () => Promise<T>): Promise<[milliseconds: number, result: T]> {
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** Runs both sides in turn, several times, so that a busy spell of the machine hits both. Gives each figure's median. */
export async function sideBySide<K extends string>(
  ours: () => Promise<Record<K, number>>,
  peer: () => Promise<Record<K, number>>,
): Promise<{ ours: Record<K, number>; peer: Record<K, number> }> {
  const runs: Record<"ours" | "peer", Record<K, number>[]> = { ours: [], peer: [] };
  for (let round = 0; round < ROUNDS; round++) {
    runs.ours.push(await ours());
    runs.peer.push(await peer());
  }
  const medians = (all: Record<K, number>[]): Record<K, number> =>
    Object.fromEntries(
      (Object.keys(all[0] ?? {}) as K[]).map((key) => [
        key,
        percentile(
          all.map((run) => run[key]),
          0.5,
        ),
      ]),
    ) as Record<K, number>;
  return { ours: medians(runs.ours), peer: medians(runs.peer) };
}

export function table(rows: Row[]): string {
  const figure = (value: number): string => value.toFixed(value < 100 ? 1 : 0);
  const lines = rows.map(
    ({ measure, ours, peer, peerName, target, met }) =>
      `| ${measure} | ${figure(ours)} | ${figure(peer)} (${peerName}) | ${(ours / peer).toFixed(2)} | ${target} | ${met ? "yes" : "NO"} |`,
  );
  return [
    "| Measure | Coterie | Compared with | Ratio | Target | Met |",
    "|---|---|---|---|---|---|",
    ...lines,
  ].join("\n");
}

/** A row whose figure is held against a fixed target. */
export const against = (measure: string, ours: number, most: number): Row => ({
  measure,
  ours,
  peer: most,
  peerName: "the target",
  target: `under ${most}`,
  met: ours < most,
});

/** A row whose figure may be at most `ratio` times the other. */
export const within = (
  measure: string,
  { ours, peer }: Pick<Row, "ours" | "peer">,
  peerName: string,
  ratio: number,
): Row => ({
  measure,
  ours,
  peer,
  peerName,
  target: `${ratio} or less`,
  met: ours <= ratio * peer,
});
