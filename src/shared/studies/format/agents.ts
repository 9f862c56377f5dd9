import type { StudyAgent } from "../study.ts";
import type { Report } from "./problems.ts";
import { avatar, condition, requireUnique } from "./scope.ts";
import type { WrittenAgent } from "./study-shape.ts";

export function agent(written: WrittenAgent, report: Report): StudyAgent {
  const { id, model, system, guardrails, reasoningEffort, tools, trigger } = written;
  requireUnique(tools, "name", "tool", report);
  if (trigger && written.sendFirstMessage)
    report.warn(
      [written, "sendFirstMessage"],
      "This is ignored, since trigger is set. Add on_join to trigger.",
    );
  const triggers = [trigger ?? "every_message"].flat();
  if (triggers.length === 0) report.warn([written, "trigger"], "With no trigger, this agent never speaks.");
  const replyConditions = [written.replyCondition ?? []].flat().flatMap((entry) => {
    if (typeof entry === "string") return entry === "always" ? [] : entry;
    if (entry.type === "always") return [];
    if (!entry.prompt) report.error([entry], "“prompt” is missing here.");
    return entry.prompt ?? [];
  });
  return {
    id,
    model,
    system,
    prompts: written.prompts.map((prompt) => ({ when: condition(prompt, report), system: prompt.system })),
    avatar: avatar(written.avatar, report),
    triggers,
    replyConditions,
    sendFirstMessage: written.sendFirstMessage && !trigger,
    guardrails,
    reasoningEffort,
    tools,
  };
}
