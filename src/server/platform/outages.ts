import { isOutage, type Outage } from "../../shared/outages.ts";

/** From the file system, SQLite and PostgreSQL. SQLite reports a log index that cannot grow as an I/O error. */
const FULL = /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE|53100)$/;
const NETWORK = /^(ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN)$/;
/** PostgreSQL is stopping, starting, out of connections, or has become a standby. */
const NOT_SERVING = /^(0800[0-7]|57P0[1-3]|53300|25006)$/;
/** The errors that `pg` makes itself have no code. */
const DISCONNECTED = /^Connection terminated|is not queryable$|^timeout exceeded when trying to connect/;

interface Failure extends Error {
  code?: unknown;
  /** The S3 client puts this on all its errors. Without a status, it got no answer. */
  $metadata?: { httpStatusCode?: number };
}

/**
 * The outage that an error stands for, if any. A bare network error is the database's: `fetch` wraps its own, and
 * the S3 client marks them.
 */
export function outageOf(error: unknown): Outage | undefined {
  if (isOutage(error)) return error.code;
  if (!(error instanceof Error)) return undefined;
  const { code, message, $metadata }: Failure = error;
  if ($metadata) return ($metadata.httpStatusCode ?? 500) >= 500 ? "storage_down" : undefined;
  if (FULL.test(String(code))) return "disk_full";
  // Node's word for an HTTP body that was cut off.
  if (message === "aborted") return undefined;
  const down = NETWORK.test(String(code)) || NOT_SERVING.test(String(code)) || DISCONNECTED.test(message);
  return down ? "database_down" : undefined;
}
