import type {
  LanguageModelV3,
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from "@ai-sdk/provider";

export type Call = LanguageModelV3ToolCallPart;
export type Part = LanguageModelV3TextPart | LanguageModelV3ReasoningPart | Call;

/** A version of a page's text that the model has seen, or has made by its own write. */
export interface Shown {
  pageId: string;
  version: string;
  /** `patched` is a write to a block, which leaves text that the model has not seen. */
  how: "whole" | "part" | "written" | "patched";
}

export interface Result {
  text: string;
  failed?: boolean;
  shown?: Shown[];
}

/** A JPEG, by the key of its bytes. */
export interface Image {
  name: string;
  key: string;
}
export type Pictures = ReadonlyMap<string, Uint8Array>;

export type Entry =
  /** An `aside` is the workspace's word to the model in the middle of a turn. */
  | { role: "user"; text: string; shown?: Shown[]; images?: Image[]; aside?: boolean }
  /** Parts are kept as the provider gave them, signatures included. */
  | { role: "assistant"; model?: string; parts: Part[] }
  | ({ role: "tool"; callId: string } & Result);

export const modelName = (model: LanguageModelV3): string =>
  `${model.provider.split(".")[0]}/${model.modelId}`;

export const said = (text: string): Entry => ({ role: "assistant", parts: [{ type: "text", text }] });

export const opensTurn = (entry: Entry): boolean => entry.role === "user" && !entry.aside;

export const callsOf = (entry: Entry | undefined): Call[] =>
  entry?.role === "assistant" ? entry.parts.filter((part) => part.type === "tool-call") : [];

export const textOf = (entry: Entry): string =>
  entry.role === "assistant"
    ? entry.parts.map((part) => (part.type === "text" ? part.text : "")).join("")
    : entry.text;

export const sizeOf = (entries: Entry[]): number =>
  entries.reduce(
    (sum, entry) => sum + (entry.role === "assistant" ? JSON.stringify(entry.parts) : entry.text).length,
    0,
  );

/** About 100,000 tokens. */
export const TRANSCRIPT_CHARS = 350_000;
const DROPPED = JSON.stringify({ note: "This result was dropped to save room. Call again if you need it." });
const UNANSWERED = JSON.stringify({
  error: {
    code: "interrupted",
    message: "The turn ended before this call had a result. It may not have run.",
  },
});

/**
 * Cuts a transcript to about `chars`: first the last step's results past half of that, though never its first,
 * then old tool results, then old turns. The newest turn stays.
 */
export function fit(transcript: Entry[], chars = TRANSCRIPT_CHARS): Entry[] {
  let excess = sizeOf(transcript) - chars;
  if (excess <= 0) return transcript;
  const lastStep = transcript.findLastIndex((entry) => entry.role !== "tool");
  const drop = (entry: Entry): Entry => {
    if (entry.role !== "tool" || entry.text.length < 2000) return entry;
    excess -= entry.text.length - DROPPED.length;
    return { role: "tool", callId: entry.callId, text: DROPPED, failed: entry.failed };
  };
  let room = chars / 2;
  const newest = transcript.slice(lastStep + 1).map((entry, index) => {
    room -= sizeOf([entry]);
    return index > 0 && room < 0 ? drop(entry) : entry;
  });
  const older = transcript.slice(0, lastStep + 1).map((entry) => (excess > 0 ? drop(entry) : entry));
  const entries = [...older, ...newest];
  let start = 0;
  for (const [index, entry] of entries.entries()) {
    if (excess <= 0) break;
    if (!opensTurn(entry) || entries[index - 1]?.role === "user") continue;
    excess -= sizeOf(entries.slice(start, index));
    start = index;
  }
  return entries.slice(start);
}

/** Thinking and signatures mean something only to the model that made them. No provider takes empty text. */
function partsFor(parts: Part[], own: boolean): Part[] {
  return parts
    .filter((part) => (part.type === "text" ? part.text.trim() : own || part.type === "tool-call"))
    .map((part) => {
      const kept = own ? part : { ...part, providerOptions: undefined };
      return kept.type === "tool-call" && typeof kept.input === "string" ? { ...kept, input: {} } : kept;
    });
}

/** The transcript as if no model's own, so that none of its thinking or signatures are sent. */
export const unsigned = (transcript: Entry[]): Entry[] =>
  transcript.map((entry) => (entry.role === "assistant" ? { ...entry, model: undefined } : entry));

function addText(content: Extract<LanguageModelV3Message, { role: "user" }>["content"], text: string): void {
  const before = content.at(-1);
  if (before?.type === "text") before.text += `\n\n${text}`;
  else content.push({ type: "text", text });
}

/**
 * The one place where a transcript becomes what a provider accepts: every call has a result, roles alternate,
 * nothing is empty, and an image that is not among the `pictures` is only named.
 * `system` goes from its steadiest part to its least steady.
 */
export function toPrompt(
  system: string[],
  transcript: Entry[],
  model: string,
  pictures?: Pictures,
): LanguageModelV3Message[] {
  const messages: LanguageModelV3Message[] = [];
  // Claude refuses its thinking once anything before it has changed, as the context does from turn to turn.
  const thinkingFrom = model.includes("claude") ? transcript.findLastIndex(opensTurn) : 0;
  for (const [index, entry] of transcript.entries()) {
    const last = messages.at(-1);
    if (entry.role === "user") {
      const content = last?.role === "user" ? last.content : [];
      if (content.length === 0) messages.push({ role: "user", content });
      addText(content, entry.text);
      for (const { name, key } of entry.images ?? []) {
        const data = pictures?.get(key);
        addText(content, `[Image ${JSON.stringify(name)}${data ? "" : ", which you cannot see"}]`);
        if (data) content.push({ type: "file", data, mediaType: "image/jpeg" });
      }
    }
    if (entry.role !== "assistant") continue;
    const content = partsFor(entry.parts, entry.model === model && index >= thinkingFrom);
    if (content.every((part) => part.type === "reasoning")) continue;
    // Chat Completions carries signed thinking in a field of the message.
    const { providerOptions } = content.find((part) => part.providerOptions?.openaiCompatible) ?? {};
    if (last?.role === "assistant") last.content.push(...content);
    else messages.push({ role: "assistant", content, providerOptions });
    const results = callsOf(entry).map(({ toolCallId, toolName }, at) => {
      const next = transcript[index + 1 + at];
      const { text, failed } =
        next?.role === "tool" && next.callId === toolCallId ? next : { text: UNANSWERED, failed: true };
      const output = { type: failed ? "error-text" : "text", value: text } as const;
      return { type: "tool-result", toolCallId, toolName, output } as const;
    });
    if (results.length > 0) messages.push({ role: "tool", content: results });
  }

  const marks = model.startsWith("anthropic/");
  const head = (marks ? system : [system.join("\n\n")]).map(
    (content): LanguageModelV3Message => ({ role: "system", content }),
  );
  // Anthropic caches only up to a mark, and allows four. The latest question carries passages that later
  // turns leave out, so the history before it has a mark of its own.
  const endOfHistory = messages[messages.findLastIndex(({ role }) => role === "user") - 1];
  for (const message of marks ? [...head.slice(-2), endOfHistory, messages.at(-1)] : []) {
    if (message) message.providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  }
  return [...head, ...messages];
}
