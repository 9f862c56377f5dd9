import { z } from "zod";
import type { Actor } from "../access/actor.ts";

/** The output of an operation that answers with bytes instead of JSON. */
export const Download = z.instanceof(Response).meta({ mediaType: "application/octet-stream" });

export interface Sink {
  send(event: string, data: unknown, id?: string | number): void;
  end(): void;
  /** Aborted once the stream has ended, from either side. */
  signal: AbortSignal;
}

interface Source {
  /** Starts sending. The stream stays open after it resolves, until the sink ends. */
  open(sink: Sink): void | Promise<void>;
  /** Gets the caller's actor before `open` and after every change of access. Throwing ends the stream. */
  check(actor: Actor): void | Promise<void>;
}

/** A stream of server-sent events that lasts only as long as its caller's access. */
export class Feed {
  readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }
}

export const Events = z.instanceof(Feed).meta({ mediaType: "text/event-stream" });
