// The process that reads files, one at a time. A file's bytes come in pieces, and then its format.

import { constants, getPriority, setPriority } from "node:os";
import { Worker } from "node:worker_threads";
import { loggedError } from "../../platform/logged-error.ts";
import type { Format } from "./formats.ts";
import { readFile } from "./read.ts";

// Just behind the server. At the lowest priority, a busy machine would starve good files into the time limit.
setPriority(Math.min(getPriority() + 3, constants.priority.PRIORITY_LOW));

// A thread of its own still runs while a library is in a loop. It also ends a reader that has lost its server.
const WATCH = `const { memoryBytes, parent } = require("node:worker_threads").workerData;
setInterval(() => {
  if (process.memoryUsage.rss() > memoryBytes || process.ppid !== parent) process.kill(process.pid, "SIGKILL");
}, 50);`;
const workerData = { memoryBytes: Number(process.argv[2]), parent: process.ppid };
new Worker(WATCH, { eval: true, execArgv: [], workerData }).unref();

const pieces: Uint8Array[] = [];
process.on("message", async (message: Uint8Array | Format) => {
  if (typeof message !== "string") return void pieces.push(message);
  try {
    process.send?.(await readFile(message, Buffer.concat(pieces.splice(0))));
  } catch (error) {
    console.error(JSON.stringify({ level: "error", err: loggedError(error), msg: "A reader failed" }));
    process.exit(1);
  }
});
process.on("disconnect", () => process.exit());
// Ctrl+C reaches the whole group of processes. The server ends this one, without blaming the file.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// The libraries leave promises unhandled after they have reported a damaged file.
process.on("unhandledRejection", () => {});
