/**
 * Faults of what the server stands on, by error code. The request was not at fault and may be repeated.
 * Each message also fits a WebSocket's close frame, which holds 123 bytes.
 */
export const OUTAGES = {
  disk_full: "The server's disk is full, so nothing can be saved until an admin frees some space.",
  database_down: "The server cannot reach its database just now. It carries on as soon as that is back.",
  storage_down: "The server cannot reach its file storage just now. It carries on as soon as that is back.",
} as const;

export type Outage = keyof typeof OUTAGES;

/** How long clients and jobs wait before they try again. */
export const OUTAGE_RETRY_MS = 3000;

/** Whether this is the server's answer during an outage. */
export const isOutage = (error: unknown): error is Error & { code: Outage } =>
  error instanceof Error && "code" in error && Object.hasOwn(OUTAGES, String(error.code));
