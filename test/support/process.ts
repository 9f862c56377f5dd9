import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { freshStorage } from "./storage.ts";

/** The built CLI: run `npm run build` first, as `npm test` does. */
export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Runs the CLI to its end, with nothing from the machine's own environment. */
export async function runCli(
  args: string[],
  options: { env?: Record<string, string>; input?: string; cwd?: string } = {},
) {
  const child = spawn(process.execPath, [CLI, ...args], { env: options.env ?? {}, cwd: options.cwd });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  child.stdin.end(options.input);
  const [code] = await once(child, "close");
  return { code, ...output };
}

export async function serve(dataDir: string, port: string, env: Record<string, string>) {
  const child = spawn(process.execPath, [CLI, "serve", "--data", dataDir, "--port", port], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [banner] = await Promise.race([
    once(child.stdout.setEncoding("utf8"), "data"),
    exited.then(() => Promise.reject(new Error("The server did not start."))),
  ]);
  const [url = "", setupUrl = ""] = banner.match(/http:[^\s,]+/g);
  return { child, exited, url, setupUrl };
}

/** `coterie serve` in a process of its own, on empty storage. Call `remove` when done. */
export async function serverProcess(moreEnv: Record<string, string> = {}) {
  const storage = await freshStorage();
  const env = { ...storage.env, ...moreEnv };
  let running = await serve(storage.dataDir, "0", env);
  const { url, setupUrl } = running;
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    running.child.kill(signal);
    await running.exited;
  };
  return {
    url,
    setupUrl,
    env,
    dataDir: storage.dataDir,
    get pid() {
      return running.child.pid;
    },
    stop,
    /** Starts it again, on the same port and data. */
    async start() {
      running = await serve(storage.dataDir, new URL(url).port, env);
    },
    async remove() {
      await stop("SIGKILL");
      await storage.remove();
    },
  };
}
