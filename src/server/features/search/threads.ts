import { availableParallelism } from "node:os";
import type { Settings } from "../../platform/settings.ts";
import { type Input, type Output, Thread } from "./thread.ts";
import type { Jobs } from "./worker.ts";

const MOST = 4;

/**
 * Threads for jobs that only read. SQLite answers one query at a time in each, so without several, the blocks of
 * a page would wait for each other. PostgreSQL needs only one. They start as jobs are found waiting.
 */
export class Threads {
  readonly #all: Thread[];
  /** The jobs in hand of each thread that takes them. */
  readonly #loads = new Map<Thread, number>();
  #starting = false;

  constructor(settings: Settings) {
    const first = new Thread(settings);
    const spares = settings.databaseUrl ? 0 : Math.min(MOST, availableParallelism()) - 1;
    this.#all = [first, ...Array.from({ length: spares }, () => new Thread(settings))];
    this.#loads.set(first, 0);
  }

  async run<Name extends keyof Jobs>(name: Name, ...input: Input<Name>): Promise<Output<Name>> {
    const [thread, load] = [...this.#loads].reduce((least, other) => (other[1] < least[1] ? other : least));
    const count = (step: number): unknown => this.#loads.set(thread, (this.#loads.get(thread) ?? 0) + step);
    count(1);
    try {
      const output = await thread.run(name, ...input);
      if (load > 0) void this.#grow(name, ...input);
      return output;
    } finally {
      count(-1);
    }
  }

  /** Starting takes longer than most jobs, so a new thread rehearses one before anybody waits for it. */
  async #grow<Name extends keyof Jobs>(name: Name, ...input: Input<Name>): Promise<void> {
    const spare = this.#all[this.#loads.size];
    if (!spare || this.#starting) return;
    this.#starting = true;
    const works = await spare.run(name, ...input).then(
      () => true,
      () => false,
    );
    if (works) this.#loads.set(spare, 0);
    this.#starting = false;
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((thread) => thread.close()));
  }
}
