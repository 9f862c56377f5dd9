import { runLoop } from "../../agent/loop.ts";
import { modelName, textOf } from "../../agent/transcript.ts";
import { connectedProviders } from "../models/connections.ts";
import { brief, chooseModel } from "./briefing.ts";
import { executeCall } from "./calls.ts";
import { oldTurns, summarise } from "./history.ts";
import { loadPictures } from "./pictures.ts";
import type { Assignment, Run } from "./run.ts";
import { defineTool } from "./tools.ts";

/** Has one agent answer, from the start or from where it paused, and gives its last words. */
export async function work(run: Run, assignment: Assignment): Promise<string> {
  const { record, services, signal } = run;
  const { kind, callId } = assignment;
  const briefing = await brief(run, assignment);
  const { agent, system, transcript, history, entries, stored } = briefing;
  if (!callId) record.progress.agentName = agent.title;
  if (kind.withoutModel && (await connectedProviders(services)).length === 0) {
    await kind.withoutModel(run);
    await run.commit();
    return "";
  }
  const model = await chooseModel(agent);
  if (!callId) record.progress.model = modelName(model);
  // Who may see the answer is on disk before any of it is.
  await run.commit({ callId, from: stored, entries: entries.slice(stored) });

  const status = (text: string): Promise<void> => {
    run.tell({ name: "status", data: { runId: record.id, text } });
    return run.commit();
  };
  let from = entries.length;
  let gap = entries.some((entry) => entry.role === "assistant" && textOf(entry)) ? "\n\n" : "";
  const answer = await runLoop({
    model,
    system,
    transcript,
    tools: agent.tools.map(defineTool),
    pictures: await loadPictures(services, transcript),
    steps: kind.steps,
    review: async (...step) => kind.review?.(run, ...step),
    spent: record.progress.spent,
    signal,
    execute: (call, seen) => executeCall(run, assignment, call, { transcript: seen, consult: work }),
    emit(event) {
      if (event.type === "waiting") return status(`The model is busy. Trying again in ${event.seconds} s.`);
      if (event.type === "blind") {
        // Images of earlier turns are not worth a word each time.
        if (entries.some((entry) => entry.role === "user" && entry.images?.length))
          run.note("This model does not take images, so it was given only their names.");
        return undefined;
      }
      if (event.type === "entry") {
        if (event.entry.role === "assistant" && textOf(event.entry)) gap = "\n\n";
        return run.commit({ callId, from: from++, entries: [event.entry] });
      }
      // A consulted agent's words reach the conversation as its call's result.
      if (!callId) run.say(gap + event.text);
      gap = "";
      return undefined;
    },
  });

  // After the answer, so that nobody waits for it. If it fails, the next turn tries again.
  if (briefing.summarise && oldTurns(history).length > 0) {
    await status("Summarising earlier turns.");
    await summarise(services.db, record, history, { model, signal }).catch((err: unknown) =>
      services.log.info({ err }, "A conversation could not be summarised"),
    );
  }
  await kind.answered?.(run, model, answer);
  return answer;
}
