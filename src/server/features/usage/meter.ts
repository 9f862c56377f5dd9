import type { Meter, Metered } from "../../agent/calls.ts";
import type { Services } from "../services.ts";
import { reachedCap, type Spender } from "./caps.ts";
import { dayOf } from "./days.ts";

/** Past any model's context. A provider's figure is its own word, and must not break the sums. */
const MOST_PER_CALL = 100_000_000;
const count = (tokens: number): number => Math.min(Math.max(Math.round(tokens) || 0, 0), MOST_PER_CALL);

/** Has every call to a newly made model checked against the spender's caps, and added to their usage. */
export function chargeTo<Model extends object>(
  { db, log }: Pick<Services, "db" | "log">,
  spender: Spender,
  { model, provider, modelId }: { model: Model; provider: string; modelId: string },
): Metered<Model> {
  const { userId = "", agentId = "", purpose } = spender;
  const meter: Meter = {
    async admit() {
      const reached = await reachedCap(db, spender);
      if (reached) throw reached;
    },
    async record(usage, estimated) {
      const [inputTokens, outputTokens] = [count(usage.inputTokens), count(usage.outputTokens)];
      const amounts = {
        calls: 1,
        inputTokens,
        outputTokens,
        cachedTokens: count(usage.cachedTokens),
        estimatedTokens: estimated ? inputTokens + outputTokens : 0,
      };
      const names = Object.keys(amounts) as (keyof typeof amounts)[];
      await db
        .insertInto("tokenUsage")
        .values({
          day: dayOf(Date.now()),
          userId,
          agentId,
          purpose,
          model: `${provider}/${modelId}`,
          ...amounts,
        })
        .onConflict((conflict) =>
          conflict
            .columns(["day", "userId", "agentId", "purpose", "model"])
            .doUpdateSet((eb) =>
              Object.fromEntries(names.map((name) => [name, eb(`tokenUsage.${name}`, "+", amounts[name])])),
            ),
        )
        .execute()
        .catch((err: unknown) => log.error({ err, ...spender, ...amounts }, "Usage could not be recorded"));
    },
  };
  return Object.assign(model, { meter });
}
