/**
 * A run's kind decides who answers and with what. The queue, the log, the loop, cards, the budget, stop, retry
 * and undo are the same for every kind. To add one, write a `RunKind`, list it in src/server/run-kinds.ts, and
 * name it in the turn that you give to `runs.send`.
 */
import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Verdict } from "../../agent/loop.ts";
import type { Entry } from "../../agent/transcript.ts";
import type { AgentTool, Context } from "../operation.ts";
import type { History } from "./history.ts";
import type { Assignment, Run } from "./run.ts";

/** The agent that answers, as it is at one moment. */
export interface Answerer {
  /** It signs the answer and the edits with this id and title. */
  id: string;
  title: string;
  tools: AgentTool[];
  /** What a tool gets for `driveId` and `bucketId` when the model leaves them out. Searches get the bucket. */
  defaults: { driveId?: string; bucketId?: string };
  /** A refusal from here fails the turn as `no_model`. */
  model(): Promise<LanguageModelV3>;
}

/** What the model is told, steadiest first so that prompt caches hit. */
export interface Material {
  system: string[];
  history: History;
  /** The history is this conversation's own, and its old turns are to be summarised when it grows long. */
  summarise?: boolean;
  /** What holds for this turn only. It comes before the question, and is not stored. */
  notes: string[];
  /** What goes with the question for good. Asked for once, when the turn begins. */
  attached?(): Promise<Entry[]>;
}

export interface RunKind<A extends Answerer = Answerer> {
  /** The most replies that a model may give in one turn. */
  steps: number;
  /** Called again before every tool call, so that a change of settings holds at once. A `TurnFailure` ends the turn. */
  agent(run: Run, assignment: Assignment, context: Context): Promise<A>;
  /** Called when the turn begins, and again after each pause. It stores nothing. */
  material(run: Run, assignment: Assignment, context: Context, agent: A): Promise<Material>;
  /** Whether each tool call also sends a `status` line. */
  statusLines?: boolean;
  /** Looks at the work after each step's calls, and when the model has `finished`. */
  review?(run: Run, transcript: Entry[], finished: boolean): Promise<Verdict>;
  /** Answers, through `run.say`, when no model is connected. */
  withoutModel?(run: Run): Promise<void>;
  /** Called after the last words, before the turn ends. */
  answered?(run: Run, model: LanguageModelV3, answer: string): Promise<void>;
}

/**
 * A kind for askers who are not members, such as a study's participants. It shares the queue, the log and stop,
 * but calls the loop itself and has no cards. Nobody could retry its turns, so one that a restart cuts short is
 * queued again: `answer` must be safe to repeat.
 */
export interface OwnKind {
  answer(run: Run): Promise<void>;
}
