import type { Db } from "../../platform/database.ts";
import type { TreeContext } from "../pages/tree.ts";
import type { Change } from "../turn.ts";
import { type AuditEvent, audit } from "./record.ts";

async function eventOf(trx: Db, change: Change): Promise<AuditEvent> {
  if (change.kind === "automation") {
    const verb = change.into ? (change.from ? "changed" : "created") : "deleted";
    return { action: "agent.automation", driveId: change.driveId, verb };
  }
  const { pageId } = change;
  const { driveId } = await trx
    .selectFrom("pages")
    .select("driveId")
    .where("id", "=", pageId)
    .executeTakeFirstOrThrow();
  const event = { action: `agent.${change.kind}`, driveId, pageId } as const;
  if (change.kind === "task") return { ...event, verb: change.before ? "changed" : "added" };
  return change.kind === "edited" ? { ...event, version: change.after } : event;
}

/**
 * Every change to a page is reported here, in its own transaction. An agent's turn learns of it, and may stop it;
 * it is audited unless a person made it themselves.
 */
export async function reportChange(
  tree: Pick<TreeContext, "db" | "actor" | "turn" | "deeds">,
  change: Change,
): Promise<void> {
  await tree.turn?.changed(tree.db, change);
  if (tree.actor.via) audit(tree, await eventOf(tree.db, change));
}

/** A page that is not restricted has the access of its place, so a move between scopes is a change of access. */
export function auditMove(
  tree: TreeContext,
  page: { id: string; scopeId: string },
  { driveId, scopeId }: { driveId: string; scopeId: string },
): void {
  audit(tree, {
    action: "sharing.moved",
    driveId,
    pageId: page.id,
    fromScopeId: page.scopeId,
    toScopeId: scopeId,
  });
}
