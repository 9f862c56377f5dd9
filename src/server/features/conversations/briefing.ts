import type { LanguageModelV3 } from "@ai-sdk/provider";
import { TurnFailure } from "../../agent/budget.ts";
import type { Entry } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import { expose, readersOfChat } from "./guard.ts";
import { attributed, loadEntries, withQuestion } from "./history.ts";
import type { Answerer, Material } from "./kind.ts";
import type { Assignment, Run } from "./run.ts";

/** All that an agent's model is sent. */
export interface Briefing extends Material {
  agent: Answerer;
  transcript: Entry[];
  /** The part of the transcript that is this assignment's own, and how much of that is stored already. */
  entries: Entry[];
  stored: number;
}

export const today = (): string => `[Today is ${new Date().toISOString().slice(0, 10)}.]`;

export async function chooseModel(agent: Answerer): Promise<LanguageModelV3> {
  try {
    return await agent.model();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new TurnFailure(error.code === "provider_failed" ? error.code : "no_model", error.message);
  }
}

/** Gathers what a model is sent: its kind's material, the question, and its steps so far. It stores nothing. */
export async function brief(run: Run, assignment: Assignment): Promise<Briefing> {
  const { record } = run;
  const { db } = run.services;
  const { kind, callId, question } = assignment;
  const reach = await run.reach();
  const agent = await kind.agent(run, assignment, run.context(reach));
  // Whoever joins during a pause has been released nothing that the run read before it.
  if (record.exposure.audience.length === 0)
    expose(record, "audience", await readersOfChat(db, reach, record));

  const entries = (await loadEntries(db, [record.id], callId)).get(record.id) ?? [];
  const stored = entries.length;
  const material = await kind.material(run, assignment, run.context(reach, agent), agent);
  const { history, notes, attached } = material;
  expose(record, "inherited", history.scopes);
  if (stored === 0 && attached) entries.push(...(await attached()));
  const transcript: Entry[] = [
    ...history.summary,
    ...history.turns.flatMap((turn) => turn.entries),
    ...notes.map((text): Entry => ({ role: "user", text })),
    ...withQuestion(attributed(question), entries),
  ];
  return { ...material, agent, transcript, entries, stored };
}
