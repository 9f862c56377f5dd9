import { chatKind } from "./features/agents/chat-kind.ts";
import type { OwnKind, RunKind } from "./features/conversations/kind.ts";
import { panelKind } from "./features/panel/kind.ts";
import { studyKind } from "./features/studies/chat/reply.ts";

/** Every kind of agent run, by the name that its turns are stored with. */
export const runKinds: Record<string, RunKind | OwnKind> = {
  study: studyKind,
  chat: chatKind,
  panel: panelKind,
};
