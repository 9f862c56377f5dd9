import { randomInt } from "node:crypto";
import { inflateRawSync } from "node:zlib";
import * as Y from "yjs";
import { applyHunks, type Hunk } from "../../shared/hunks.ts";
import { LIMITS } from "../../shared/limits.ts";
import { presenceOf } from "../../shared/sync.ts";
import { normalizeText } from "../../shared/text.ts";
import type { Actor } from "../access/actor.ts";
import type { Db } from "../platform/database.ts";
import { Refusal } from "../platform/errors.ts";
import { compress, loadState, NEWEST } from "./log.ts";
import { type Merge, merge, type Overlap } from "./merge.ts";
import type { Room } from "./room.ts";
import type { Rooms } from "./rooms.ts";
import { textHash } from "./state.ts";

export interface Write {
  author: Actor["author"];
  /** A `write` that overlaps someone's change is refused whole. The others skip that part and report it. */
  kind: "write" | "restore" | "undo";
  /** The text that the writer started from, and what they made of it. */
  base: string;
  wanted: string;
  /** For a writer who knows better than a diff where in the current text their change belongs. */
  merge?: ((current: string) => Merge) | undefined;
  /** A repeat by the same author changes nothing and gets the first answer. */
  idempotencyKey?: string | undefined;
  /** Runs last in the write's own transaction. */
  alongside?: (trx: Db, written: Written) => Promise<void>;
}

export interface Written {
  /** The document's versions just before and after; equal if nothing changed. */
  before: string;
  after: string;
  /** Names `wanted`: the base of this writer's next write, if they do not read again. */
  view: string;
  skipped: Overlap[];
}

const AGENT_CURSOR_MS = 6000;

export function checkLength(chars: number): void {
  if (chars <= LIMITS.documentChars) return;
  throw new Refusal(
    "too_large",
    `A document holds at most ${LIMITS.documentChars.toLocaleString("en")} characters.`,
  );
}

/** Reads and writes of live documents, for everything but the sync socket. Never call it inside a transaction. */
export class Documents {
  readonly #db: Db;
  readonly #rooms: Rooms;
  readonly #agentCursors = new WeakMap<Room, Map<string, () => void>>();

  constructor(db: Db, rooms: Rooms) {
    this.#db = db;
    this.#rooms = rooms;
  }

  read(id: string): Promise<{ text: string; version: string }> {
    return this.#rooms.settled(id, (room) => room.state.read());
  }

  /** The text after log entry `seq`; undefined if there is none yet. */
  async textAfter(id: string, seq: number): Promise<string | undefined> {
    if (seq > NEWEST) return undefined;
    const state = await this.#rooms.settled(
      id,
      ({ state }) => state.seq === seq && { text: state.content.toString() },
    );
    if (state) return state.text;
    const past = (await loadState(this.#db, id, seq)).state;
    return past.seq === seq ? past.content.toString() : undefined;
  }

  /** The text that a version names. Versions never expire: the log can rebuild any of them. */
  async textOf(id: string, version: string): Promise<string> {
    const [, seq, hash = ""] = /^(?:(\d+)|view)\.(\w+)$/.exec(version) ?? [];
    const text = seq ? await this.textAfter(id, Number(seq)) : await this.#view(id, hash);
    if (text !== undefined && textHash(text) === hash) return text;
    throw new Refusal(
      "invalid",
      "That is not a version of this page. Read the page and use the version that comes with it.",
    );
  }

  async #view(id: string, hash: string): Promise<string | undefined> {
    const view = await this.#db
      .selectFrom("documentViews")
      .select("text")
      .where("documentId", "=", id)
      .where("hash", "=", hash)
      .executeTakeFirst();
    return view && inflateRawSync(view.text).toString();
  }

  /** Merges a write into the live text. An overlap throws `conflict`, with the current text and version. */
  write(id: string, write: Write): Promise<Written> {
    const wanted = normalizeText(write.wanted);
    checkLength(wanted.length);
    const key = write.idempotencyKey && `${write.author.id}:${write.idempotencyKey}`;
    let isNew = false;
    const change = async (room: Room, trx: Db): Promise<Written> => {
      const repeat =
        key &&
        (await trx
          .selectFrom("documentWrites")
          .select("result")
          .where("documentId", "=", id)
          .where("key", "=", key)
          .executeTakeFirst());
      if (repeat) return JSON.parse(repeat.result);

      const current = room.state.read();
      const { edits, overlaps } = write.merge?.(current.text) ?? merge(write.base, wanted, current.text);
      if (overlaps.length > 0 && write.kind === "write") {
        const message =
          "Someone changed the same words since that version, so nothing was written. Make the change again on the current text.";
        throw new Refusal("conflict", message, { content: current.text, version: current.version, overlaps });
      }
      const merged = applyHunks(current.text, edits);
      checkLength(merged.length);
      const view =
        merged === wanted
          ? undefined
          : { documentId: id, hash: textHash(wanted), text: await compress(wanted) };

      room.edit(write.kind, () => room.state.edit(write.author.id, edits));
      const after = room.state.read().version;
      const written = {
        before: current.version,
        after,
        view: view ? `view.${view.hash}` : after,
        skipped: overlaps,
      };
      if (write.author.kind === "agent") this.#showCursor(room, write.author, edits);
      if (view)
        await trx
          .insertInto("documentViews")
          .values(view)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      if (key)
        await trx
          .insertInto("documentWrites")
          .values({ documentId: id, key, result: JSON.stringify(written) })
          .execute();
      isNew = true;
      return written;
    };
    return this.#rooms.write(id, change, async (trx, written) => {
      if (isNew) await write.alongside?.(trx, written);
    });
  }

  /** Gives an agent a named cursor at the end of its last edit, for a few seconds. */
  #showCursor(room: Room, author: Actor["author"], edits: Hunk[]): void {
    const last = edits.at(-1);
    if (!last || room.peers.size === 0) return;
    const shown = this.#agentCursors.get(room) ?? new Map<string, () => void>();
    shown.get(author.id)?.();
    const end = edits.reduce((offset, { from, to, text }) => offset + text.length - (to - from), last.to);
    const head = Y.createRelativePositionFromTypeIndex(room.state.content, end, -1);
    const owner = { authorId: author.id };
    const state = JSON.stringify({ user: presenceOf(author), cursor: { anchor: head, head } });
    room.presence.announce(owner, { client: randomInt(2 ** 32), clock: 1, state });
    const timer = setTimeout(() => {
      shown.get(author.id)?.();
      this.#rooms.schedule(room);
    }, AGENT_CURSOR_MS).unref();
    const hide = (): void => {
      clearTimeout(timer);
      shown.delete(author.id);
      room.presence.withdraw(owner);
    };
    this.#agentCursors.set(room, shown.set(author.id, hide));
  }
}
