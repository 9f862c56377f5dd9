import { promisify } from "node:util";
import { deflateRaw, inflateRawSync } from "node:zlib";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Version } from "../../shared/pages.ts";
import { type Db, inBatches } from "../platform/database.ts";
import { markStale } from "../platform/stale.ts";
import { DocumentState, type Edit, inspectUpdate } from "./state.ts";

/** One commit to one document. `seq` counts them from 1, without gaps. */
export interface Entry {
  seq: number;
  at: number;
  kind: Version["kind"];
  /** Made by `encodeEdits`. */
  edits: Uint8Array;
}

export const compress: (bytes: Uint8Array | string) => Promise<Buffer> = promisify(deflateRaw);

export function encodeEdits(edits: Edit[]): Uint8Array {
  return encoding.encode((encoder) => {
    for (const { authorId, update } of edits) {
      encoding.writeVarString(encoder, authorId);
      encoding.writeVarUint8Array(encoder, update);
    }
  });
}

export function* decodeEdits(bytes: Uint8Array): Generator<Edit> {
  for (const decoder = decoding.createDecoder(bytes); decoding.hasContent(decoder); ) {
    yield { authorId: decoding.readVarString(decoder), update: decoding.readVarUint8Array(decoder) };
  }
}

function encodeSegment(entries: Entry[]): Uint8Array {
  return encoding.encode((encoder) => {
    for (const { seq, at, kind, edits } of entries) encoding.writeAny(encoder, [seq, at, kind, edits]);
  });
}

function decodeSegment(compressed: Uint8Array): Entry[] {
  const entries: Entry[] = [];
  for (const decoder = decoding.createDecoder(inflateRawSync(compressed)); decoding.hasContent(decoder); ) {
    const [seq, at, kind, edits] = decoding.readAny(decoder);
    entries.push({ seq, at, kind, edits });
  }
  return entries;
}

export async function appendEntries(trx: Db, entries: (Entry & { documentId: string })[]): Promise<void> {
  for (const batch of inBatches(entries)) await trx.insertInto("documentLog").values(batch).execute();
  await markStale(
    trx,
    entries.map((entry) => entry.documentId),
  );
}

/** Read this before the segments: whatever a compaction takes out of it meanwhile is then found there. */
function readTail(db: Db, documentId: string): Promise<Entry[]> {
  return db
    .selectFrom("documentLog")
    .select(["seq", "at", "kind", "edits"])
    .where("documentId", "=", documentId)
    .orderBy("seq")
    .execute();
}

async function segmentHolding(db: Db, documentId: string, seq: number): Promise<Entry[] | undefined> {
  const segment = await db
    .selectFrom("documentSegments")
    .select("entries")
    .where("documentId", "=", documentId)
    .where("lastSeq", ">=", seq)
    .orderBy("lastSeq")
    .limit(1)
    .executeTakeFirst();
  return segment && decodeSegment(segment.entries);
}

export const NEWEST = 2 ** 31 - 1;

export interface Loaded {
  state: DocumentState;
  snapshotBytes: number;
  /** The size of the entries replayed on top of the snapshot. */
  tailBytes: number;
}

/** The document as it was after entry `seq`, or after its last entry if it has fewer. */
export async function loadState(db: Db, documentId: string, seq = NEWEST): Promise<Loaded> {
  const tail = await readTail(db, documentId);
  const base =
    tail[0]?.seq === 1
      ? undefined
      : await db
          .selectFrom("documentSegments")
          .select(["lastSeq", "snapshot"])
          .where("documentId", "=", documentId)
          .where("lastSeq", "<=", seq)
          .orderBy("lastSeq", "desc")
          .limit(1)
          .executeTakeFirst();
  const snapshot = base && inflateRawSync(base.snapshot);
  const state = base && snapshot ? DocumentState.fromSnapshot(base.lastSeq, snapshot) : new DocumentState();
  const inTail = (tail[0]?.seq ?? NEWEST) <= state.seq + 1;
  const entries = inTail ? tail : ((await segmentHolding(db, documentId, state.seq + 1)) ?? []);
  const loaded = { state, snapshotBytes: snapshot?.length ?? 0, tailBytes: 0 };
  replay(loaded, entries, seq);
  return loaded;
}

/** Applies, as one transaction, those of `entries` up to `seq` that the document does not have yet. */
export function replay(loaded: Loaded, entries: Entry[], seq = NEWEST): void {
  const { state } = loaded;
  state.doc.transact(() => {
    for (const entry of entries) {
      if (entry.seq <= state.seq || entry.seq > seq) continue;
      for (const edit of decodeEdits(entry.edits)) state.apply(edit, inspectUpdate(edit.update).clients);
      state.seq = entry.seq;
      loaded.tailBytes += entry.edits.length;
    }
  });
}

/** Every entry up to `seq`, newest first, compacted or not. */
export async function* entriesBackFrom(db: Db, documentId: string, seq: number): AsyncGenerator<Entry> {
  let entries = await readTail(db, documentId);
  let next = seq;
  if (entries.length === 0) {
    const last = await db
      .selectFrom("documentSegments")
      .select((eb) => eb.fn.max("lastSeq").as("seq"))
      .where("documentId", "=", documentId)
      .executeTakeFirst();
    next = Math.min(seq, last?.seq ?? 0);
  }
  while (true) {
    for (const entry of entries.reverse()) {
      if (entry.seq > next) continue;
      yield entry;
      next = entry.seq - 1;
    }
    const older = next > 0 && (await segmentHolding(db, documentId, next));
    if (!older) return;
    entries = older;
  }
}

/** Every entry from `first` on, oldest first, compacted or not. */
export async function* entriesInOrder(db: Db, documentId: string, first = 1): AsyncGenerator<Entry> {
  const tail = await readTail(db, documentId);
  let next = first;
  while (next < (tail[0]?.seq ?? NEWEST)) {
    const segment = (await segmentHolding(db, documentId, next))?.filter(({ seq }) => seq >= next);
    if (!segment?.length) return;
    yield* segment;
    next += segment.length;
  }
  yield* tail.filter(({ seq }) => seq >= next);
}

/**
 * Folds the log up to `lastSeq` into one compressed row, beside a snapshot of the state at that point. With
 * less than `minBytes` to fold, another node has just done it.
 */
export async function compact(
  db: Db,
  documentId: string,
  { lastSeq, state, minBytes }: { lastSeq: number; state: Uint8Array; minBytes: number },
): Promise<void> {
  const tail = (await readTail(db, documentId)).filter((entry) => entry.seq <= lastSeq);
  const [first] = tail;
  if (!first || tail.reduce((bytes, { edits }) => bytes + edits.length, 0) < minBytes) return;
  const [entries, snapshot] = await Promise.all([compress(encodeSegment(tail)), compress(state)]);
  await db.transaction().execute(async (trx) => {
    const log = trx.deleteFrom("documentLog").where("documentId", "=", documentId);
    // Whoever takes the first entry does the folding. If it is gone, the document may be too.
    const { numDeletedRows } = await log.where("seq", "=", first.seq).executeTakeFirst();
    if (!numDeletedRows) return;
    await log.where("seq", "<=", lastSeq).execute();
    await trx.insertInto("documentSegments").values({ documentId, lastSeq, entries, snapshot }).execute();
  });
}

/**
 * Stores new documents' first texts and gives their versions, both by id. Only the server does this, once,
 * so a text can never double.
 */
export async function seedDocuments(
  trx: Db,
  authorId: string,
  texts: Map<string, string>,
): Promise<Map<string, string>> {
  const entries: (Entry & { documentId: string })[] = [];
  const versions = new Map<string, string>();
  for (const [documentId, text] of texts) {
    const state = new DocumentState();
    const edit = state.edit(authorId, [{ from: 0, to: 0, text }]);
    if (edit)
      entries.push({
        documentId,
        seq: ++state.seq,
        at: Date.now(),
        kind: "create",
        edits: encodeEdits([edit]),
      });
    versions.set(documentId, state.read().version);
  }
  await appendEntries(trx, entries);
  return versions;
}

export async function deleteDocuments(trx: Db, documentIds: string[]): Promise<void> {
  for (const batch of inBatches(documentIds)) {
    for (const table of ["documentLog", "documentSegments", "documentViews", "documentWrites"] as const) {
      await trx.deleteFrom(table).where("documentId", "in", batch).execute();
    }
  }
}
