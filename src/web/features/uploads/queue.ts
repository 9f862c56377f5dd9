import {
  type Outgoing,
  SMALL_BYTES,
  sendFile,
  type UploadPlace,
  unfinishedUpload,
} from "../../../shared/uploads.ts";
import { api } from "../../api.ts";
import { errorMessage } from "../../ui/errorMessage.ts";
import { createStore } from "../../ui/store.ts";

export interface Transfer {
  id: number;
  file: Outgoing;
  state: "waiting" | "sending" | "paused" | "failed" | "done";
  sent: number;
  error?: string;
  pageId?: string;
  /** Hears the page's id, or nothing if it was cancelled. */
  onEnd?(pageId: string | undefined): void;
}

/** Browsers open six connections to a server, and the rest of the app needs some. */
const AT_ONCE = 3;
/** Transfers change in place, thousands of times a second; the screen follows at this pace. */
const REDRAW_MS = 150;
const HERE = { url: "" };

export const transfers = createStore<Transfer[]>([]);
const all = new Set<Transfer>();
const waiting = new Set<Transfer>();
const running = new Map<Transfer, AbortController>();
let lastId = 0;
let redraw: number | undefined;

function show(): void {
  clearTimeout(redraw);
  redraw = undefined;
  transfers.set([...all]);
}

function showSoon(): void {
  redraw ??= window.setTimeout(show, REDRAW_MS);
}

const warn = (event: BeforeUnloadEvent): void => event.preventDefault();

async function send(transfer: Transfer): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  running.set(transfer, stopping);
  transfer.state = "sending";
  let furthest = 0;
  const onProgress = (sent: number): void => {
    // Bytes that an outage turned away are sent again, and are no sign that it is over.
    if (sent > furthest) transfer.error = undefined;
    furthest = Math.max(furthest, sent);
    transfer.sent = sent;
    showSoon();
  };
  const onOutage = ({ message }: Error): void => {
    transfer.error = message;
    showSoon();
  };
  try {
    const pageId = await sendFile(HERE, transfer.file, { signal, onProgress, onOutage });
    if (signal.aborted) return;
    Object.assign(transfer, { state: "done", sent: transfer.file.size, pageId, error: undefined });
    transfer.onEnd?.(pageId);
  } catch (error) {
    if (signal.aborted) return;
    Object.assign(transfer, { state: "failed", error: errorMessage(error) });
  }
  running.delete(transfer);
  advance();
  showSoon();
}

function advance(): void {
  for (const transfer of waiting) {
    if (running.size >= AT_ONCE) break;
    waiting.delete(transfer);
    void send(transfer);
  }
  if (running.size > 0) window.addEventListener("beforeunload", warn);
  else window.removeEventListener("beforeunload", warn);
}

function halt(transfer: Transfer): void {
  waiting.delete(transfer);
  running.get(transfer)?.abort();
  running.delete(transfer);
}

/** Applies one of a person's actions, which shows at once. */
const action =
  (change: (transfer: Transfer) => void) =>
  (some: Transfer[]): void => {
    for (const transfer of some) change(transfer);
    advance();
    show();
  };

export const pause = action((transfer) => {
  if (transfer.state !== "waiting" && transfer.state !== "sending") return;
  halt(transfer);
  transfer.state = "paused";
});

/** Also retries. A large file goes on from what the server has. */
export const resume = action((transfer) => {
  if (transfer.state !== "paused" && transfer.state !== "failed") return;
  Object.assign(transfer, { state: "waiting", error: undefined });
  waiting.add(transfer);
});

async function discard(file: Outgoing): Promise<void> {
  const uploadId = await unfinishedUpload(HERE, file);
  if (uploadId) await api.fetch("DELETE /api/uploads/{uploadId}", { uploadId });
}

/** Takes transfers off the list, cancelling those that are not done. */
export const remove = action((transfer) => {
  halt(transfer);
  all.delete(transfer);
  if (transfer.state === "done") return;
  transfer.onEnd?.(undefined);
  // If the server cannot be told, what it has expires by itself.
  if (transfer.sent > 0) discard(transfer.file).catch(() => {});
});

function outgoing(place: UploadPlace, path: string, file: File): Outgoing {
  const whole = (): Promise<BodyInit> =>
    file.arrayBuffer().catch(() => {
      throw new Error("This file cannot be read. It may have been moved or changed.");
    });
  return {
    place,
    path,
    size: file.size,
    type: file.type,
    modified: Math.max(0, file.lastModified),
    whole,
    open: () => file,
  };
}

export function enqueue(
  place: UploadPlace,
  files: { path: string; file: File }[],
  onEnd?: Transfer["onEnd"],
): void {
  // Progress starts afresh once everything earlier has arrived.
  if ([...all].every(({ state }) => state === "done")) all.clear();
  for (const { path, file } of files) {
    const transfer: Transfer = {
      id: ++lastId,
      file: outgoing(place, path, file),
      state: "waiting",
      sent: 0,
      onEnd,
    };
    all.add(transfer);
    waiting.add(transfer);
  }
  advance();
  show();
}

/** Stores a new file under a page. A large one shows in the tray, and gives no id if it is cancelled there. */
export function uploadAttachment(pageId: string, file: File): Promise<string | undefined> {
  const place = { parentId: pageId, attach: true } as const;
  if (file.size <= SMALL_BYTES) return sendFile(HERE, outgoing(place, file.name, file));
  return new Promise((resolve) => enqueue(place, [{ path: file.name, file }], resolve));
}
