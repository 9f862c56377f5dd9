import { LIMITS } from "../../../shared/limits.ts";
import { buildContext } from "../context/context.ts";
import { attachedTo } from "../conversations/attached.ts";
import { today } from "../conversations/briefing.ts";
import { historyFor, NO_HISTORY } from "../conversations/history.ts";
import type { Answerer, RunKind } from "../conversations/kind.ts";
import { conversationOf } from "../conversations/records.ts";
import { modelFor } from "../models/resolve.ts";
import { mayRead } from "../pages/text.ts";
import { type Agent, loadAgent } from "./config.ts";
import { instructions, toolsFor } from "./roles.ts";

/** An AI_CHAT page answers: in its own conversation, or consulted from another. */
export const chatKind: RunKind<Agent & Answerer> = {
  steps: LIMITS.turn.steps,

  async agent({ services, record }, { agentId, effects, callId }, context) {
    const agent = await loadAgent(context, agentId);
    const { config, driveId } = agent;
    return {
      ...agent,
      tools: toolsFor(services.runs.tools, config, context.actor, effects),
      defaults: { driveId, bucketId: driveId },
      model: () =>
        modelFor(services, config, driveId, {
          purpose: callId ? "consultation" : "chat",
          userId: record.askerId,
          agentId,
        }),
    };
  },

  async material(run, { callId, question, depth }, context, agent) {
    const system = [instructions(agent, depth > 1)];
    if (!mayRead(context)) return { system, history: NO_HISTORY, notes: [today()] };
    const own = !callId && run.conversation.pageId !== null;
    const [around, history] = await Promise.all([
      buildContext(context, agent, question.content),
      historyFor(run, own ? undefined : await conversationOf(context.db, agent.id)),
    ]);
    run.quoted.push(...around.pages.map(({ id }) => id));
    if (!callId) run.record.progress.offered = around.pages.map(({ id, title }) => ({ id, title }));
    if (!callId && history.turns.length === 0 && (await run.hasClosedPages(await run.reach(), agent.driveId)))
      run.note("This drive has pages that not everyone in this chat can open. The agent was not shown them.");
    return {
      system: [...system, around.stable],
      history,
      summarise: own,
      notes: [around.relevant, today()].filter(Boolean),
      attached: callId ? undefined : () => attachedTo(run, context),
    };
  },
};
