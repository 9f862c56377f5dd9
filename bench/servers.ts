import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { fileURLToPath } from "node:url";
import { join, type Person } from "../test/support/people.ts";

export const CLI = "../dist/cli/main.js";

export interface Measured {
  url: string;
  pid: number | undefined;
  /** From starting the process until it printed its address. */
  startMs: number;
  /** The process's CPU time so far, user and system, on all its threads. */
  cpuMs(): Promise<number>;
  /** Its heap after a full collection. */
  heapBytes(): Promise<number>;
  stop(): Promise<void>;
}

/** Starts a script that prints its address, in a folder of its own. */
export async function startScript(
  script: string,
  args: string[] = [],
  env: Record<string, string> = {},
): Promise<Measured & { printed: string[] }> {
  const cwd = mkdtempSync(joinPath(tmpdir(), "coterie-bench-"));
  const execArgv = ["--expose-gc", "--import", new URL("probe.js", import.meta.url).href];
  const began = performance.now();
  const child = fork(fileURLToPath(new URL(script, import.meta.url)), args, {
    cwd,
    env,
    execArgv,
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const banner = await new Promise<string>((resolve, reject) => {
    child.stdout?.setEncoding("utf8").once("data", resolve);
    exited.then(() => reject(new Error(`${script} did not start.`)));
  });
  const printed = banner.match(/http:\S+/g) ?? [];
  const ask = async (question: string): Promise<{ cpuMs: number; heapBytes: number }> => {
    child.send(question);
    return (await once(child, "message"))[0];
  };
  return {
    url: printed[0] ?? "",
    printed,
    pid: child.pid,
    startMs: performance.now() - began,
    cpuMs: async () => (await ask("cpu")).cpuMs,
    heapBytes: async () => (await ask("heap")).heapBytes,
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(cwd, { recursive: true });
    },
  };
}

/** The built product with its defaults, set up by `owner`. */
export async function startCoterie(env: Record<string, string> = {}): Promise<Measured & { owner: Person }> {
  const server = await startScript(CLI, ["serve", "--port", "0"], env);
  return { ...server, owner: await join(server.printed[1] ?? "", "Owner") };
}
