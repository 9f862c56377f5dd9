import { type ChildProcess, fork } from "node:child_process";
import { availableParallelism } from "node:os";
import { extname } from "node:path";
import { LIMITS } from "../../../shared/limits.ts";
import { type Extract, type Format, megabytes } from "./formats.ts";

/** At least two, so that one slow file holds up no other. */
export const READERS = Math.max(2, Math.min(4, availableParallelism() - 1));
const IDLE_MS = 30_000;

type Limits = { seconds: number; memoryBytes: number };

function spawn({ memoryBytes }: Limits): ChildProcess {
  const extension = extname(import.meta.url);
  const child = fork(new URL(`reader-main${extension}`, import.meta.url), [String(memoryBytes)], {
    // Run from the sources, as the tests are, it needs a TypeScript loader.
    execArgv: extension === ".ts" ? ["--import", "tsx"] : [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    // It parses strangers' bytes, so it gets none of the server's keys.
    env: { PATH: process.env.PATH, HOME: process.env.HOME, TZ: "UTC" },
  });
  // A failure to start or to send ends the reading that waits for it.
  child.on("error", () => {});
  return child;
}

/** Waits for each piece to leave, so that a large file is never held whole. Stops if the process has ended. */
async function feed(child: ChildProcess, format: Format, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const send = (message: Uint8Array | Format): Promise<boolean> =>
    new Promise((resolve) => child.send(message, (error) => resolve(!error)));
  for await (const chunk of chunks) if (!(await send(chunk))) return;
  await send(format);
}

/**
 * Processes that read files. They are not threads, because only a process can be stopped inside native code,
 * held to a limit of memory and left to crash. They start on first use and end when idle.
 */
export class ReaderPool {
  readonly #limits: Limits;
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #queue: (() => void)[] = [];
  #free = READERS;

  constructor(limits: Limits = LIMITS.indexing) {
    this.#limits = limits;
  }

  /** What is wrong with the file is in the result. It throws when the fault is the storage's or the server's. */
  async read(format: Format, chunks: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<Extract> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    try {
      signal.throwIfAborted();
      return await this.#readWith(this.#take(), format, chunks, signal);
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#free++;
    }
  }

  close(): void {
    for (const child of this.#idle.keys()) this.#end(child);
  }

  #take(): ChildProcess {
    for (const [child, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(child);
      if (child.connected) return child;
    }
    return spawn(this.#limits);
  }

  #end(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    child.kill("SIGKILL");
  }

  async #readWith(
    child: ChildProcess,
    format: Format,
    chunks: AsyncIterable<Uint8Array>,
    signal: AbortSignal,
  ): Promise<Extract> {
    const { seconds, memoryBytes } = this.#limits;
    let stopListening = (): void => {};
    try {
      return await new Promise<Extract>((resolve, reject) => {
        const onMessage = (extract: Extract): void => {
          this.#idle.set(child, setTimeout(() => this.#end(child), IDLE_MS).unref());
          resolve(extract);
        };
        const onExit = (code: number | null): void => {
          if (code !== null)
            reject(new Error("The process that reads files failed. The server's log says why."));
          else
            resolve({
              error: `It could not be read within ${megabytes(memoryBytes)} of memory. It may be damaged.`,
            });
        };
        const onAbort = (): void => reject(signal.reason);
        const timer = setTimeout(resolve, seconds * 1000, {
          error: `It could not be read within ${seconds} seconds.`,
        });
        child.on("message", onMessage).on("exit", onExit).on("error", reject);
        signal.addEventListener("abort", onAbort);
        stopListening = () => {
          clearTimeout(timer);
          signal.removeEventListener("abort", onAbort);
          child.off("message", onMessage).off("exit", onExit).off("error", reject);
        };
        feed(child, format, chunks).catch(reject);
      });
    } finally {
      stopListening();
      if (!this.#idle.has(child)) this.#end(child);
    }
  }
}
