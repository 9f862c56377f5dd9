import { chatKind } from "./features/agents/chat-kind.ts";
import type { RunKind } from "./features/conversations/kind.ts";

/** Every kind of agent run, by the name that its turns are stored with. */
export const runKinds: Record<string, RunKind> = {
  chat: chatKind,
};
