import type { DetailedError, HttpResponse, Upload } from "tus-js-client";
import { ApiError, type Connection, createClient } from "./client.ts";
import { LIMITS } from "./limits.ts";
import { isOutage, OUTAGE_RETRY_MS } from "./outages.ts";

/** A file up to this size takes one request. */
export const SMALL_BYTES = 8 * 1024 ** 2;
/** Well under the 100 MB at which proxies commonly cap a request. */
const CHUNK_BYTES = 32 * 1024 ** 2;
/** Together long enough for a server to restart. Any progress starts them afresh. */
const RETRY_DELAYS_MS = [300, 1000, 2000, 4000, 8000, 15_000];

/** A path below a page or the top of a drive, or with `attach` a new file under a page. */
export type UploadPlace =
  | { driveId: string; parentId: string | null; attach?: never }
  | { driveId?: never; parentId: string; attach: true };

export interface Outgoing {
  place: UploadPlace;
  path: string;
  size: number;
  /** In whole milliseconds since 1970. */
  modified: number;
  type?: string;
  /** The bytes of a small file. */
  whole(): Promise<BodyInit>;
  /** What tus reads a large one from. */
  open(): Upload["file"];
}

interface Watch {
  /** Aborting keeps what has arrived, and sending the same file again goes on from there. */
  signal?: AbortSignal;
  onProgress?(bytes: number): void;
  /** With this, an outage is waited out however long it lasts. It hears of each try that meets one. */
  onOutage?(error: Error): void;
}

/** The server knows what is unfinished, so any browser or terminal can resume it. */
export async function unfinishedUpload(connection: Connection, file: Outgoing): Promise<string | undefined> {
  const { driveId = null, parentId, attach = false } = file.place;
  const { size, modified } = file;
  const same = Object.entries({
    driveId,
    parentId,
    attach,
    size,
    modified,
    path: file.path.normalize("NFC"),
  });
  const { items } = await createClient(connection)("GET /api/uploads");
  return items.find((item: Record<string, unknown>) => same.every(([key, value]) => item[key] === value))?.id;
}

async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

async function retrying<T>(attempt: () => Promise<T>, { signal, onOutage }: Watch): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TypeError || (error instanceof ApiError && error.status >= 500))) throw error;
      if (onOutage && isOutage(error)) throw error;
      await pause(delay, signal);
    }
  }
  return attempt();
}

async function sendSmall(connection: Connection, file: Outgoing, watch: Watch): Promise<string> {
  const { signal } = watch;
  const api = createClient(connection);
  const { place, path, modified } = file;
  const init = { body: await file.whole(), signal, headers: { "content-type": file.type ?? "" } };
  // Sent twice, an attachment would be two files.
  if (place.attach)
    return (
      await api(
        "POST /api/pages/{pageId}/attachments",
        { pageId: place.parentId, name: path, modified },
        init,
      )
    ).id;
  const input = { driveId: place.driveId, parentId: place.parentId ?? undefined, path, modified };
  return (await retrying(() => api("PUT /api/drives/{driveId}/files/{path}", input, init), watch)).id;
}

function refusalIn(response: HttpResponse): ApiError {
  const status = response.getStatus();
  try {
    const { code, message } = JSON.parse(response.getBody()).error;
    return new ApiError(status, code, message);
  } catch {
    return new ApiError(status, "unavailable", `The server answered ${status}.`);
  }
}

/** tus words its errors for programmers. */
function plainError(error: Error | DetailedError): Error {
  if (!("originalRequest" in error)) return error;
  if (error.originalResponse?.getStatus()) return refusalIn(error.originalResponse);
  return new Error("The connection was lost, or the file could not be read. What has arrived is kept.");
}

async function sendLarge(connection: Connection, file: Outgoing, watch: Watch): Promise<string> {
  const { signal, onProgress, onOutage } = watch;
  const { Upload } = await import("tus-js-client");
  const uploadId = await retrying(() => unfinishedUpload(connection, file), watch);
  signal?.throwIfAborted();
  const endpoint = `${connection.url}/api/uploads`;
  const metadata = { ...file.place, filename: file.path, filetype: file.type, modified: file.modified };
  return new Promise((resolve, reject) => {
    const upload = new Upload(file.open(), {
      endpoint,
      uploadUrl: uploadId && `${endpoint}/${uploadId}`,
      headers: connection.headers ?? {},
      metadata: Object.fromEntries(
        Object.entries(metadata).map(([key, value]) => [key, String(value ?? "")]),
      ),
      chunkSize: CHUNK_BYTES,
      retryDelays: RETRY_DELAYS_MS,
      storeFingerprintForResuming: false,
      onProgress,
      onAfterResponse(_, response) {
        const refusal = response.getStatus() >= 500 && refusalIn(response);
        if (isOutage(refusal)) onOutage?.(refusal);
      },
      onSuccess: ({ lastResponse }) => resolve(lastResponse.getHeader("coterie-page-id") ?? ""),
      onError: (error) => reject(plainError(error)),
    });
    signal?.addEventListener("abort", () => upload.abort().finally(() => reject(signal.reason)));
    upload.start();
  });
}

/** Uploads one file, waiting out a short loss of the connection. Gives its page's id. */
export async function sendFile(connection: Connection, file: Outgoing, watch: Watch = {}): Promise<string> {
  if (file.size > LIMITS.fileBytes)
    throw new Error(`A file may hold at most ${LIMITS.fileBytes / 1024 ** 3} GiB.`);
  for (;;) {
    try {
      return await (file.size > SMALL_BYTES ? sendLarge : sendSmall)(connection, file, watch);
    } catch (error) {
      if (!watch.onOutage || !isOutage(error)) throw error;
      watch.onOutage(error);
      await pause(OUTAGE_RETRY_MS, watch.signal);
    }
  }
}
