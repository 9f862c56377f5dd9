import { setTimeout } from "node:timers/promises";
import type { Context } from "../operation.ts";
import { portable } from "../search/find.ts";
import { UNINDEXED_PAGES } from "./texts.ts";

export const CONTEXT_TOKENS = 12_000;
/** How long a turn waits for the index when it is far behind, as after an import. */
const BACKLOG_MS = 2000;

export interface AgentContext {
  /** The agent's place, the outline and the nearest pages. The same bytes until one of those changes. */
  stable: string;
  /** The pages that match the question, or empty. Send it after the history, or it spoils the prompt cache. */
  relevant: string;
  /** The pages whose text is in either part. `matched` ones share words with the question. */
  pages: { id: string; title: string; path: string; whole: boolean; matched: boolean }[];
}

/**
 * What an agent knows from its place in the tree, in about `tokens` tokens at most. It covers what
 * `context.actor.rights` can open, so narrow those first. Never call it inside a transaction.
 */
export async function buildContext(
  { db, actor, search, turn }: Pick<Context, "db" | "actor" | "search" | "turn">,
  agentPage: { id: string },
  question: string,
  tokens = CONTEXT_TOKENS,
): Promise<AgentContext> {
  const backlog = await db
    .selectFrom("stale")
    .crossJoin("pages")
    .select("stale.id")
    .whereRef("pages.id", "=", "stale.id")
    .where("driveId", "=", (eb) => eb.selectFrom("pages").select("driveId").where("id", "=", agentPage.id))
    .limit(1)
    .offset(UNINDEXED_PAGES)
    .executeTakeFirst();
  if (backlog) await Promise.race([search.catchUp(), setTimeout(BACKLOG_MS, undefined, { ref: false })]);
  const request = { actor: portable(actor), agentId: agentPage.id, question, tokens };
  const { scopeIds, ...context } = await search.queries.run("context", request);
  turn?.read(scopeIds);
  return context;
}
