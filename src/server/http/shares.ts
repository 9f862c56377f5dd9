import type { Writable } from "node:stream";
import { LIMITS } from "../../shared/limits.ts";
import { Refusal } from "../platform/errors.ts";

const WORDS = {
  perMember: "requests, streams and sockets",
  perParticipant: "requests and sockets",
  transfers: "large uploads and exports",
} as const;

/** What each caller has open in this process. It guards this process's memory, so nodes do not share it. */
const counts = new Map<string, number>();

/** Counts a connection or a response against its caller's share until it closes, and refuses one too many. */
export function takeShare(kind: keyof typeof WORDS, callerId: string, until: Writable): void {
  if (until.destroyed) return;
  const key = `${kind} ${callerId}`;
  const most = LIMITS.connections[kind];
  const count = counts.get(key) ?? 0;
  if (count >= most) {
    const message = `You can have ${most.toLocaleString("en")} ${WORDS[kind]} open at once. Wait for one to end.`;
    throw new Refusal("rate_limited", message, { retryAfter: 5 });
  }
  counts.set(key, count + 1);
  until.once("close", () => {
    const left = (counts.get(key) ?? 1) - 1;
    if (left > 0) counts.set(key, left);
    else counts.delete(key);
  });
}
