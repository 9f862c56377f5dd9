import { readFileSync, writeFileSync } from "node:fs";

/** Linux's own account of a process: its resident memory now (VmRSS), or at its highest (VmHWM). */
export const megabytes = (pid: number | undefined, field: "VmRSS" | "VmHWM"): number =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024e-6;

/** Forgets earlier peaks, such as those of starting up and of hashing a password. */
export const forgetPeak = (pid: number | undefined): void => writeFileSync(`/proc/${pid}/clear_refs`, "5");
