import { setTimeout } from "node:timers/promises";
import type { LanguageModelV3, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { newId } from "../platform/ids.ts";
import { addUsage, type Spent, TurnFailure, takeStep } from "./budget.ts";
import { streamReply } from "./calls.ts";
import { isOverflow, mayRefuseImages, providerFailure, refusesThinking, retryDelay } from "./failures.ts";
import type { Reply } from "./reply.ts";
import {
  type Call,
  callsOf,
  type Entry,
  fit,
  modelName,
  opensTurn,
  type Pictures,
  type Result,
  said,
  sizeOf,
  textOf,
  toPrompt,
  unsigned,
} from "./transcript.ts";

export type LoopEvent =
  | { type: "text"; text: string }
  | { type: "waiting"; seconds: number }
  /** The model refused the images, and has taken the same prompt without them. */
  | { type: "blind" }
  /** The transcript has grown. The loop goes on once this has been handled. */
  | { type: "entry"; entry: Entry };

/** A note that the model must act on, or the last words of the turn, which then ends. */
export type Verdict = { note: string } | { last: string } | undefined;

export interface Loop {
  model: LanguageModelV3;
  system: string[];
  transcript: Entry[];
  pictures?: Pictures;
  tools: LanguageModelV3FunctionTool[];
  /** Gets the transcript as the model saw it, with this step's results so far. */
  execute(call: Call, transcript: Entry[]): Promise<Result>;
  emit(event: LoopEvent): void | Promise<void>;
  /** Called when a step's calls have their results, and when the model has `finished`. */
  review?(transcript: Entry[], finished: boolean): Promise<Verdict>;
  spent: Spent;
  /** The most replies that `spent` may come to, if not the usual. */
  steps?: number;
  signal: AbortSignal;
}

/** Some servers number their calls from zero in every reply, and others refuse an id that they have seen. */
function giveDistinctIds(calls: Call[], transcript: Entry[]): void {
  const taken = new Set(transcript.flatMap(callsOf).map((call) => call.toolCallId));
  for (const call of calls) {
    if (taken.has(call.toolCallId) || !/^[\w-]{1,40}$/.test(call.toolCallId)) call.toolCallId = newId();
    taken.add(call.toolCallId);
  }
}

/** One reply, and the transcript and pictures that the model could take. */
async function ask(
  loop: Loop,
  whole: Entry[],
  offered: Pictures | undefined,
): Promise<{ reply: Reply; transcript: Entry[]; pictures: Pictures | undefined }> {
  const { model, system, signal, emit } = loop;
  // OpenAI otherwise makes every optional field required.
  const strict = model.provider.startsWith("openai.") ? false : undefined;
  const tools = loop.tools.map((tool) => ({ ...tool, strict }));
  let transcript = fit(whole);
  let pictures = offered;
  for (let retries = 0; ; ) {
    const reply: Reply = { parts: [] };
    try {
      const prompt = toPrompt(system, transcript, modelName(model), pictures);
      await streamReply(
        model,
        { prompt, tools, abortSignal: signal },
        reply,
        (text) => void emit({ type: "text", text }),
      );
      if (pictures !== offered) await emit({ type: "blind" });
      return { reply, transcript, pictures };
    } catch (error) {
      // Text that people have seen stays, and rules out trying again.
      const seen = textOf({ role: "assistant", parts: reply.parts });
      if (seen) await emit({ type: "entry", entry: said(seen) });
      signal.throwIfAborted();
      const shorter = isOverflow(error) ? fit(transcript, sizeOf(transcript) / 2) : transcript;
      if (sizeOf(shorter) < sizeOf(transcript)) {
        transcript = shorter;
        continue;
      }
      const isSigned = transcript.some((entry) => entry.role === "assistant" && entry.model);
      if (!seen && isSigned && refusesThinking(error)) {
        transcript = unsigned(transcript);
        continue;
      }
      if (!seen && pictures?.size && mayRefuseImages(error)) {
        pictures = undefined;
        continue;
      }
      const wait = seen ? undefined : retryDelay(error, retries++);
      if (wait === undefined) throw providerFailure(error);
      await emit({ type: "waiting", seconds: Math.ceil(wait / 1000) });
      await setTimeout(wait, undefined, { signal });
    }
  }
}

/**
 * Has the model answer, running its calls in order, and gives its last words. Whatever `execute` throws leaves
 * the loop; run on the same transcript later, it goes on with the calls that have no result yet.
 */
export async function runLoop(loop: Loop): Promise<string> {
  const { model, spent, signal } = loop;
  let transcript = [...fit(loop.transcript)];
  let { pictures } = loop;
  const add = async (entry: Entry): Promise<void> => {
    await loop.emit({ type: "entry", entry });
    transcript.push(entry);
  };
  const review = async (finished: boolean): Promise<Verdict> => {
    const verdict = await loop.review?.(transcript, finished);
    if (verdict && "note" in verdict) await add({ role: "user", text: verdict.note, aside: true });
    else if (verdict) {
      await loop.emit({ type: "text", text: verdict.last });
      await add(said(verdict.last));
    }
    return verdict;
  };
  for (;;) {
    const step = transcript.findLastIndex((entry) => entry.role !== "tool");
    for (const call of callsOf(transcript[step]).slice(transcript.length - step - 1)) {
      signal.throwIfAborted();
      await add({ role: "tool", callId: call.toolCallId, ...(await loop.execute(call, transcript)) });
    }

    signal.throwIfAborted();
    const interim = transcript.at(-1)?.role === "tool" ? await review(false) : undefined;
    if (interim && "last" in interim) return interim.last;
    takeStep(spent, loop.steps);
    const asked = await ask(loop, transcript, pictures);
    const { parts, usage, finishReason: reason } = asked.reply;
    if (usage) addUsage(spent, usage);
    const entry: Entry = { role: "assistant", model: modelName(model), parts };
    giveDistinctIds(callsOf(entry), [...loop.transcript, ...transcript]);
    const afterCalls = transcript.slice(-1).some((last) => last.role !== "assistant" && !opensTurn(last));
    ({ transcript, pictures } = asked);
    await add(entry);
    if (callsOf(entry).length > 0) continue;

    if (reason === "length" || reason === "content-filter") {
      const cause = reason === "length" ? "the model's limit on length" : "the provider's content filter";
      throw new TurnFailure("provider_failed", `The answer was cut off by ${cause}.`);
    }
    if (!afterCalls && !textOf(entry).trim())
      throw new TurnFailure("provider_failed", "The model gave an empty answer.");
    const verdict = await review(true);
    if (!verdict || "last" in verdict) return verdict?.last ?? textOf(entry);
  }
}
