/**
 * Conversations, their turns and their events. A turn is one person's message with the agent's run on it.
 *
 * GET  /api/pages/{pageId}/turns        {thread?, cursor?, limit?} gives a TurnList
 * GET  /api/pages/{pageId}/events       {after?} or Last-Event-ID; streams every event from there on
 * GET  /api/pages/{pageId}/messages     {thread?, cursor?, limit?} gives {items: Message[], nextCursor}
 * POST /api/pages/{pageId}/messages     NewMessage; streams the turn's events. Hanging up stops nothing.
 * POST /api/pages/{pageId}/typing       sends `typing` to those watching
 * GET  /api/pages/{pageId}/threads      gives {items: Thread[]}, newest first
 * POST /api/pages/{pageId}/threads      starts a fresh thread, and gives it
 * POST /api/runs/{runId}/confirm        {confirmId, approve}
 * POST /api/runs/{runId}/stop
 * POST /api/runs/{runId}/retry          {id?}; asks the same again as a new turn, and streams its events
 * POST /api/runs/{runId}/undo           gives an UndoResult
 * GET  /api/runs/{runId}/changes/{index}  gives a ChangeText
 *
 * To show a conversation, get its turns, watch its events after `lastEventId`, and fold each one in with
 * `applyEvent` from turns.ts.
 */
import { z } from "zod";
import { LibraryItem, LibrarySort } from "./library.ts";
import { LIMITS } from "./limits.ts";

export const PageRef = z.object({ id: z.string(), title: z.string() });
export type PageRef = z.infer<typeof PageRef>;

/** An agent's id is its page's. */
export const Sender = z.object({ id: z.string(), name: z.string(), kind: z.enum(["person", "agent"]) });
export type Sender = z.infer<typeof Sender>;

export const NewMessage = z.object({
  content: z
    .string()
    .max(LIMITS.chatMessageChars)
    .regex(/\S/, "must not be empty")
    .describe("Markdown. Mention a page by linking to it: [Title](/p/ID)."),
  id: z.string().min(1).max(200).optional().describe("A repeated id starts no second turn."),
  pageContext: z
    .object({ pageId: z.string().max(64), selection: z.string().max(LIMITS.chatMessageChars).optional() })
    .optional()
    .describe("The page that is open beside the chat."),
});
export type NewMessage = z.infer<typeof NewMessage>;

/** An image that was sent with a message. */
export const Attachment = z.object({
  id: z.string(),
  name: z.string(),
  path: z.string().describe("Where it is stored, outside any bucket."),
  size: z.number().int(),
  url: z.string(),
});
export type Attachment = z.infer<typeof Attachment>;

export const Message = z.object({
  id: z.string(),
  runId: z.string(),
  thread: z.number().int(),
  sender: Sender,
  content: z.string(),
  createdAt: z.iso.datetime(),
  retryOf: z.string().optional().describe("On a question: the turn that it asks again."),
  attachments: z.array(Attachment).optional(),
  sources: z.array(PageRef).optional().describe("On an answer: the pages that it used."),
});
export type Message = z.infer<typeof Message>;

export const Usage = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number().describe("The part of inputTokens that came from the provider's cache."),
});
export type Usage = z.infer<typeof Usage>;

export const ToolCall = z.object({
  callId: z.string(),
  name: z.string(),
  state: z.enum(["running", "done", "error"]),
  input: z.unknown().optional().describe("Long values are cut short here and in output."),
  output: z.unknown().optional(),
  error: z.string().optional(),
  page: PageRef.optional().describe("The page that it was about; for ask_agent, the agent."),
  parentCallId: z.string().optional().describe("The ask_agent call whose agent made this call."),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** What a search of the library found. */
export const Strip = z.object({
  files: z.array(LibraryItem).describe("The first of them."),
  total: z.number().int(),
  query: z.string(),
  bucketId: z.string(),
  parentId: z.string().optional(),
  sort: LibrarySort.optional(),
});
export type Strip = z.infer<typeof Strip>;

/** The checklist of a page that is being built. */
export const Build = z.object({
  title: z.string(),
  pageId: z.string().optional().describe("Once the page exists."),
  phase: z.enum(["plan", "mutate", "verify", "fix", "done", "unfinished"]),
  step: z.number().int(),
  steps: z.number().int().describe("The most that it may take."),
  items: z.array(
    z.object({
      label: z.string(),
      type: z.string().describe("A type of block."),
      state: z.enum(["planned", "done", "wrong"]),
      problem: z.string().optional(),
    }),
  ),
});
export type Build = z.infer<typeof Build>;

export const Confirm = z.object({
  confirmId: z.string(),
  reason: z.enum(["destructive", "disclosure"]),
  summary: z.string(),
});
export type Confirm = z.infer<typeof Confirm>;

export const TurnChange = z.object({
  index: z.number().int(),
  kind: z.enum([
    "created",
    "edited",
    "renamed",
    "moved",
    "trashed",
    "restored",
    "task",
    "labelled",
    "automation",
  ]),
  pageId: z.string(),
  title: z.string(),
  from: z.string().optional().describe("The title before a rename."),
  hasText: z.boolean().describe("Whether there is a text before and after to compare."),
});
export type TurnChange = z.infer<typeof TurnChange>;

export const ChangeText = z.object({ before: z.string(), after: z.string() });
export type ChangeText = z.infer<typeof ChangeText>;

export const UndoResult = z.object({
  undone: z.number().int().describe("How many changes this call took back, wholly or in part."),
  skipped: z.array(
    z.object({
      index: z.number().int(),
      pageId: z.string(),
      reason: z.string(),
      passages: z.array(z.string()).describe("Text that stays because someone has changed it since."),
    }),
  ),
});
export type UndoResult = z.infer<typeof UndoResult>;

export const TurnError = z.object({
  code: z.enum(["no_model", "provider_failed", "budget", "cap", "interrupted", "forbidden", "internal"]),
  message: z.string(),
});
export type TurnError = z.infer<typeof TurnError>;

const Open = z.enum(["queued", "running", "paused"]);
const Ended = z.enum(["completed", "stopped", "failed"]);
const ofRun = <S extends z.ZodRawShape>(shape: S) => z.object({ runId: z.string(), ...shape });

/** Each event's data, by name. */
export const EVENTS = {
  /** A person's message, which begins a queued turn, or the agent's whole answer: all its tokens. */
  message: Message,
  /** Any state but `paused` withdraws the turn's card. */
  state: ofRun({ state: Open }),
  /** What the run is waiting for, until its next event. */
  status: ofRun({ text: z.string() }),
  token: ofRun({ text: z.string() }),
  /** Sent when a call starts and again when it ends. */
  tool: ofRun(ToolCall.shape),
  files: ofRun(Strip.shape),
  /** The whole checklist, whenever it changes. */
  build: ofRun(Build.shape),
  change: ofRun(TurnChange.shape),
  /** For the asker alone. */
  confirm: ofRun(Confirm.shape),
  /** For the asker alone. */
  note: ofRun({ text: z.string() }),
  /** The turn used pages that this reader cannot open, so its answer is withheld. */
  hidden: ofRun({}),
  done: ofRun({ status: Ended, usage: Usage, model: z.string().optional(), error: TurnError.optional() }),
  /** Can follow `done`. It is not `complete` while changes are left that someone else could undo. */
  undone: ofRun({ by: Sender, complete: z.boolean() }),
  /** New messages go to this thread from now on. */
  thread: z.object({ thread: z.number().int() }),
  /** Not stored. It holds for a few seconds. */
  typing: z.object({ sender: Sender }),
  /** Too much was missed to replay: get the turns again. */
  reset: z.object({}),
} as const;

export type EventName = keyof typeof EVENTS;
export type EventData<N extends EventName> = z.infer<(typeof EVENTS)[N]>;
export type ConversationEvent = { [N in EventName]: { name: N; data: EventData<N> } }[EventName];

export const TurnPart = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  ToolCall.extend({ type: z.literal("tool") }),
  Strip.extend({ type: z.literal("files") }),
]);
export type TurnPart = z.infer<typeof TurnPart>;

export const Turn = z.object({
  runId: z.string(),
  question: Message,
  state: z.enum([...Open.options, ...Ended.options]),
  parts: z.array(TurnPart).describe("The agent's text and tool calls, in order."),
  changes: z.array(TurnChange),
  notes: z.array(z.string()),
  hidden: z.boolean(),
  status: z.string().optional(),
  confirm: Confirm.optional(),
  build: Build.optional(),
  answer: Message.optional(),
  usage: Usage.optional(),
  model: z.string().optional(),
  error: TurnError.optional(),
  undone: z.object({ by: Sender, complete: z.boolean() }).optional(),
});
export type Turn = z.infer<typeof Turn>;

export const TurnList = z.object({
  items: z.array(Turn).describe("The newest turns, oldest first."),
  nextCursor: z.string().nullable().describe("Gives the turns before these."),
  thread: z.number().int().describe("The thread that these are from."),
  currentThread: z.number().int().describe("The thread that new messages go to."),
  lastEventId: z.string().describe("The last event that these turns include."),
});
export type TurnList = z.infer<typeof TurnList>;

export const Thread = z.object({
  thread: z.number().int().describe("Counts from 1."),
  title: z.string().describe("The start of its first message; empty while it has none."),
  turns: z.number().int(),
  updatedAt: z.iso.datetime().nullable(),
});
export type Thread = z.infer<typeof Thread>;
