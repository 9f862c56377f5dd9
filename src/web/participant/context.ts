import { createContext, use, useEffect, useReducer } from "react";
import type { Act, Participant } from "../../shared/studies/participant.ts";

/** One visit to a page, as its components see it. */
export interface Visit {
  me: Participant;
  /** A move is under way, or time is up. */
  busy: boolean;
  /** Waits until all that was typed is saved, then does something that may leave the page. */
  move(act: Act): void;
  /** Sends what cannot leave the page. A refusal is shown. */
  report(act: Act): void;
}

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = use(VisitContext);
  if (!visit) throw new Error("A study's components belong on its page.");
  return visit;
}

/** The whole seconds until a time on the server's clock, kept current. */
export function useSecondsLeft(endsAt: number): number {
  const { me } = useVisit();
  const [, tick] = useReducer((count: number) => count + 1, 0);
  const left = Math.max(0, endsAt - Date.now() - me.clockOffset);
  useEffect(() => {
    const timer = left > 0 ? setTimeout(tick, left % 1000 || 1000) : undefined;
    return () => clearTimeout(timer);
  });
  return Math.ceil(left / 1000);
}

export const asClock = (seconds: number): string =>
  `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
