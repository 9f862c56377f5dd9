import { LIMITS } from "../../../../shared/limits.ts";
import { evaluate } from "../../../../shared/studies/expressions.ts";
import type { MatchStatus } from "../../../../shared/studies/participation.ts";
import { readPath, writePath } from "../../../../shared/studies/state.ts";
import type {
  Action,
  Component,
  ComponentType,
  Hooks,
  Json,
  State,
  Study,
  StudyPage,
} from "../../../../shared/studies/study.ts";
import { notFound, Refusal } from "../../../platform/errors.ts";
import type { Tables } from "../../../platform/tables.ts";

/** What one component has come to during a visit. */
export interface Part {
  draft?: State;
  problems?: Record<string, string>;
  /** A paged survey's steps so far, the present one last, and their answers. */
  trail?: string[];
  responses?: [string, State][];
  /** When a timer or a wait for a match runs out. */
  endsAt?: number;
  warned?: boolean;
  match?: MatchStatus;
  done?: boolean;
  missing?: boolean;
  /** The room that a chat has opened. */
  joined?: string;
}

/** A move that the study makes by itself. A timer's is `forced`: no missing answer holds it up. */
export interface Move {
  action: Action;
  at: number;
  forced: boolean;
}

export interface Visit {
  number: number;
  previousPageId?: string | undefined;
  parts: [string, Part][];
  /** Unset while the participant has not been there, as when a timer moved them in their absence. */
  started?: boolean;
  leaving?: Move | undefined;
  held?: Action | undefined;
  error?: string | undefined;
  chatEnded?: boolean;
}

export interface Progress {
  visit: Visit;
  /** Names in the state that still hold their declared default. */
  defaults: string[];
  /** The ids of the latest acts, so that a retried one is not done twice. */
  acts: string[];
  events: number;
  /** The hash of the key of the browser that last entered. */
  browser?: string | undefined;
  awaySince?: number | undefined;
  wakeAt?: number | undefined;
}

export type SessionRow = Tables["studySessions"];
export type EventRow = Omit<Tables["studyEvents"], "id">;

interface Source {
  type: string;
  id: string;
  events: Hooks;
}

interface Logging {
  /** Logs even where the study has not configured the hook. */
  always?: boolean;
  response?: boolean;
  pageId?: string;
}

const REMEMBERED_ACTS = 50;

export const own = <T>(record: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** One participant's way through one version of a study. Changes last only if made within a `StudyChange`. */
export class Session {
  readonly row: SessionRow;
  readonly study: Study;
  readonly state: State;
  readonly progress: Progress;
  readonly unsavedEvents: EventRow[] = [];
  /** The participant's own clock, while an act of theirs is being done. */
  actedAt: number | undefined;
  /** Whether `settle` has seen the state as it is now. */
  settled = false;

  constructor(row: SessionRow, study: Study) {
    this.row = row;
    this.study = study;
    this.state = JSON.parse(row.state);
    this.progress = JSON.parse(row.progress);
  }

  get id(): string {
    return this.row.id;
  }

  get ended(): boolean {
    return this.row.endedAt !== null;
  }

  get visit(): Visit {
    return this.progress.visit;
  }

  get page(): StudyPage {
    return own(this.study.pages, this.row.pageId) ?? notFound("page");
  }

  holds(when: string | undefined): boolean {
    return when === undefined || evaluate(when, this.state);
  }

  /** The components on show now. An `end` action leaves none of its page. */
  visible(): Component[] {
    return this.ended && !this.page.end ? [] : this.page.components.filter(({ when }) => this.holds(when));
  }

  all<T extends ComponentType>(type: T): Component<T>[] {
    return this.visible().filter(
      (component): component is Component<T> & Component => component.type === type,
    );
  }

  /** The one check that keeps a participant to their current page. */
  require<T extends ComponentType>(type: T, id: string): Component<T> {
    return this.all(type).find((component) => component.id === id) ?? notFound("part of the page");
  }

  part({ id }: { id: string }): Part {
    const found = this.visit.parts.find(([key]) => key === id)?.[1];
    if (found) return found;
    const part: Part = {};
    this.visit.parts.push([id, part]);
    return part;
  }

  /** True the first time that it is given an act's or a message's id. */
  isNew(actId: string): boolean {
    const { acts } = this.progress;
    if (acts.includes(actId)) return false;
    this.progress.acts = [...acts, actId].slice(-REMEMBERED_ACTS);
    return true;
  }

  set(path: string, value: Json): void {
    writePath(this.state, path, value);
    this.settled = false;
    this.progress.defaults = this.progress.defaults.filter((name) => name !== path);
  }

  /** A condition that the session already has. A declared default is none: it would give everyone the same. */
  assigned(path: string): Json | undefined {
    const value = this.progress.defaults.includes(path) ? undefined : readPath(this.state, path);
    return value || undefined;
  }

  /** Logs an event of the server's own. */
  log(type: string, data: State, more: Partial<EventRow> = {}): void {
    const createdAt = Date.now();
    this.progress.events++;
    this.unsavedEvents.push({
      ...{ studyId: this.row.studyId, sessionId: this.id, type, data: JSON.stringify(data), createdAt },
      ...{ pageId: "", componentType: "", componentId: "", response: 0, timestamp: createdAt },
      ...more,
    });
  }

  /** Logs a component's hook, under the type and with the data that the study gives it. */
  emit(source: Source, hook: string, type: string, data: State, logging: Logging = {}): void {
    const configured = own(source.events, hook);
    if (!configured && !logging.always) return;
    this.log(
      configured?.type ?? type,
      { ...configured?.data, ...data },
      {
        pageId: logging.pageId ?? this.row.pageId,
        componentType: source.type,
        componentId: source.id,
        response: logging.response ? 1 : 0,
        timestamp: this.actedAt ?? Date.now(),
      },
    );
  }

  /** For what a browser can send without end. */
  checkRoom(): void {
    const { sessionEvents, stateChars } = LIMITS.study;
    if (this.progress.events > sessionEvents)
      throw new Refusal("too_large", `A session logs at most ${sessionEvents.toLocaleString("en")} events.`);
    if (JSON.stringify(this.state).length > stateChars)
      throw new Refusal(
        "too_large",
        `A session's state is at most ${stateChars.toLocaleString("en")} characters.`,
      );
  }
}
