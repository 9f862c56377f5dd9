import type { ByteRange } from "../../platform/blobs.ts";
import { Refusal } from "../../platform/errors.ts";

export interface Listed {
  /** From the top of the source, divided by slashes. */
  path: string;
  size: number;
  modifiedAt: number | null;
  /** Changes whenever the file does. */
  stamp: string;
}

/** Where attached files really are. It has no way to write. */
export interface Origin {
  /** Fails unless it can be listed. */
  check(): Promise<void>;
  /** Every file, in batches. `unreadable` hears of a path that is there but cannot be looked at. */
  list(unreadable: (path: string, error: unknown) => void): AsyncIterable<Listed[]>;
  /** Refuses if the file is no longer the one with this stamp. */
  read(file: Pick<Listed, "path" | "stamp">, range?: ByteRange): AsyncIterable<Uint8Array>;
}

export const changedSinceScan = (): Refusal =>
  new Refusal("conflict", "This file has changed in its source since the last scan. Try again shortly.");

const REASONS: Record<string, string> = {
  ENOENT: "It does not exist.",
  ENOTDIR: "It is not a folder.",
  EACCES: "The server is not allowed to read it.",
  ECONNREFUSED: "The store refused the connection.",
  ENOTFOUND: "The store's address was not found.",
  NoSuchBucket: "The bucket does not exist.",
  InvalidAccessKeyId: "The store does not know this access key.",
  SignatureDoesNotMatch: "The secret key is wrong.",
  AccessDenied: "These keys are not allowed to read it.",
  CredentialsProviderError: "The server has no S3 keys of its own. Give an access key.",
};

/** A sentence for an admin. */
export function reasonOf(error: unknown): string {
  const { code = "", name, message } = error as NodeJS.ErrnoException;
  return REASONS[code] ?? REASONS[name] ?? message.split("\n")[0] ?? name;
}
