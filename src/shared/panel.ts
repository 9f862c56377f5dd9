import { z } from "zod";
import { NewMessage, PageRef, Turn } from "./conversations.ts";
import { LIMITS } from "./limits.ts";

export const UiState = z
  .json()
  .refine(
    (state) => JSON.stringify(state).length <= LIMITS.panel.uiStateChars,
    `holds at most ${LIMITS.panel.uiStateChars} characters of JSON`,
  )
  .describe(
    "Any JSON, kept as given. The web app keeps {view: open, minimized or closed, seen: a run's id}.",
  );

/** One of a member's conversations with the library agent. */
export const PanelChat = z.object({
  id: z.string(),
  title: z.string(),
  bucketId: z.string().nullable(),
  uiState: z.unknown(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime().describe("When its last message was sent."),
  turn: z
    .object({ runId: z.string(), state: Turn.shape.state })
    .nullable()
    .describe("A turn that waits for a confirmation, else the newest."),
});
export type PanelChat = z.infer<typeof PanelChat>;

export const Mention = PageRef.extend({
  type: z.enum(["file", "folder", "person"]),
  path: z.string().optional(),
});
export type Mention = z.infer<typeof Mention>;

const Id = z.string().min(1).max(64);
/** A thing's id, or the thing as it was given. */
const Ref = Id.or(z.object({ id: Id }).transform(({ id }) => id));

export const PanelMessage = NewMessage.extend({
  content: z
    .string()
    .max(LIMITS.chatMessageChars)
    .describe("Markdown. It may be empty if there is an image."),
  bucketId: Id.optional().describe("The bucket to search, from now on."),
  mentions: z.array(Ref).max(LIMITS.panel.mentions).default([]).describe("Files, folders and people."),
  attachments: z.array(Ref).max(LIMITS.panel.imagesPerMessage).default([]),
});
