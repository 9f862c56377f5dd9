import { Worker } from "node:worker_threads";
import { OUTAGES } from "../../../shared/outages.ts";
import { type ErrorCode, Refusal } from "../../platform/errors.ts";
import type { Settings } from "../../platform/settings.ts";
import type { Store } from "./store.ts";
import type { Jobs } from "./worker.ts";

export interface Request {
  id: number;
  name: keyof Jobs;
  input: unknown[];
}

export interface Reply {
  id: number;
  output?: unknown;
  error?: { message: string; stack?: string | undefined; code?: ErrorCode | undefined };
}

export type Input<Name extends keyof Jobs> =
  Parameters<Jobs[Name]> extends [Store, ...infer Rest] ? Rest : never;
export type Output<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

function spawn(settings: Settings): Worker {
  const options = { workerData: { ...settings, env: {} } };
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("worker.js", import.meta.url), options);
  // Run from the sources, as the tests are, a thread needs a TypeScript loader of its own.
  const entry = JSON.stringify(new URL("worker.ts", import.meta.url).href);
  const boot = `import("tsx/esm/api").then((tsx) => tsx.register()).then(() => import(${entry}))`;
  return new Worker(boot, { ...options, eval: true, execArgv: [] });
}

/** A worker thread with its own database connections. It starts on first use, and again if it dies. */
export class Thread {
  readonly #settings: Settings;
  readonly #waiting = new Map<number, { reply: Promise<Reply>; resolve(reply: Reply): void }>();
  #worker: Worker | undefined;
  #nextId = 0;
  #closed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  #start(): Worker {
    let failure = new Error("The search thread stopped.");
    return spawn(this.#settings)
      .on("message", (reply: Reply) => this.#waiting.get(reply.id)?.resolve(reply))
      .on("error", (error) => {
        // SQLite's errors arrive as plain objects.
        failure = Object.assign(new Error(error.message), error, { stack: error.stack });
      })
      .on("exit", () => {
        this.#worker = undefined;
        for (const [id, { resolve }] of this.#waiting) resolve({ id, error: failure });
      });
  }

  async run<Name extends keyof Jobs>(name: Name, ...input: Input<Name>): Promise<Output<Name>> {
    if (this.#closed) throw new Refusal("unavailable", "The server is stopping.");
    this.#worker ??= this.#start();
    const id = this.#nextId++;
    this.#worker.postMessage({ id, name, input } satisfies Request);
    let resolve: (reply: Reply) => void = () => {};
    const reply = new Promise<Reply>((settle) => {
      resolve = settle;
    });
    this.#waiting.set(id, { reply, resolve });
    const { output, error } = await reply;
    this.#waiting.delete(id);
    if (!error) return output as Output<Name>;
    const { code, message, stack } = error;
    // An outage stays a failure, as on the main thread: callers take a refusal for the last word.
    if (code && !(error instanceof Error) && !(code in OUTAGES)) throw new Refusal(code, message);
    throw Object.assign(new Error(message), { stack, code });
  }

  /** Lets its jobs finish: ending a thread in the middle of a SQLite call can crash the process. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#waiting.values()].map(({ reply }) => reply));
    const worker = this.#worker;
    if (worker) await new Promise((resolve) => worker.once("exit", resolve).postMessage("close"));
  }
}
