import type { Confirm } from "../../../shared/conversations.ts";
import type { Actor } from "../../access/actor.ts";
import { isRevoked } from "../../access/credentials.ts";
import { atLeast, loadRights, type Rights, readersOf, scopesSharedByReaders } from "../../access/rights.ts";
import { TurnFailure } from "../../agent/budget.ts";
import type { Db } from "../../platform/database.ts";
import { type AuditEvent, inScope } from "../audit/record.ts";
import type { Context } from "../operation.ts";
import type { Services } from "../services.ts";
import type { Turn } from "../turn.ts";
import { recordChange } from "./changes.ts";
import { union } from "./exposure.ts";
import { type Conversation, type Permit, type RunRecord, saveRun } from "./records.ts";

/** Thrown through an operation before it has changed anything. The call is made afresh if the asker approves. */
export class NeedsApproval extends Error {
  readonly reason: Confirm["reason"];
  readonly permit: Permit;

  constructor(reason: Confirm["reason"], summary: string, permit: Permit) {
    super(summary);
    this.reason = reason;
    this.permit = permit;
  }
}

/** A run's rights at one moment. */
export interface Reach {
  /** The asker's, within the scopes that all the conversation's readers share or that the asker has opened. */
  open: Rights;
  /** All of the asker's. */
  own: Rights;
  /** The scope whose readers can read the conversation; none if it is private. */
  scopeId: string | undefined;
}

export async function loadReach(db: Db, { pageId }: Conversation, run: RunRecord): Promise<Reach> {
  if (await isRevoked(db, run.request))
    throw new TurnFailure("forbidden", "The API key that asked has been revoked.");
  const own = await loadRights(db, run.askerId);
  if (!pageId) return { open: own, own, scopeId: undefined };
  const page = await db
    .selectFrom("pages")
    .select("scopeId")
    .where("id", "=", pageId)
    .where("trashedAt", "is", null)
    .executeTakeFirst();
  if (!page || !atLeast(own.get(page.scopeId), "editor"))
    throw new TurnFailure("forbidden", "The person who asked can no longer write in this chat.");
  const shared = await scopesSharedByReaders(db, page.scopeId);
  const open = new Map([...own].filter(([id]) => shared.has(id) || run.progress.widened.includes(id)));
  return { open, own, scopeId: page.scopeId };
}

export const readersOfChat = async (db: Db, { scopeId }: Reach, run: RunRecord): Promise<string[]> =>
  scopeId ? [...(await readersOf(db, scopeId))] : [run.askerId];

/** An exposure is replaced, never changed, since events that are on their way hold the one that they had. */
export function expose(
  run: RunRecord,
  field: "scopes" | "inherited" | "audience",
  ids: Iterable<string>,
): void {
  run.exposure = { ...run.exposure, [field]: union(run.exposure[field], ids) };
}

async function checkDestination(
  db: Db,
  run: RunRecord,
  page: { scopeId: string; title: string },
): Promise<void> {
  const { scopeId, title } = page;
  const read = union(run.exposure.scopes, run.exposure.inherited).filter((id) => id !== scopeId);
  if (read.length === 0) return;
  const shared = await scopesSharedByReaders(db, scopeId);
  if (read.every((id) => shared.has(id))) return;
  if ([...(await readersOf(db, scopeId))].every((id) => id === run.askerId)) return;
  const approved = await db
    .selectFrom("approvedDestinations")
    .select("scopeId")
    .where("conversationId", "=", run.conversationId)
    .where("thread", "=", run.thread)
    .where("scopeId", "=", scopeId)
    .executeTakeFirst();
  if (approved) return;
  throw new NeedsApproval(
    "disclosure",
    `Let the agent change “${title}”? This conversation has used pages that some of the people who will see it cannot open. You are not asked again in this thread for pages with the same access.`,
    { write: scopeId },
  );
}

/** A consulted agent's author id is the run's, a dot and its own. The panel's agent has no page. */
function viaOf({ id: runId, request }: RunRecord, author: Actor["author"]): Actor["via"] {
  const consulted = author.id.split(".")[1];
  if (request.kind === "panel" && !consulted) return { kind: "panel", runId };
  return { kind: "agent", agentId: consulted ?? request.agentId, runId };
}

/** What the audit log says of a yes to a disclosure card. */
export async function disclosureOf(
  db: Db,
  runId: string,
  permit: Exclude<Permit, { call: string }>,
): Promise<AuditEvent> {
  const [verb, scopeId] = "read" in permit ? ["read", permit.read] : ["write", permit.write];
  const page = await db.selectFrom("pages").select("driveId").where("id", "=", scopeId).executeTakeFirst();
  return {
    action: "sharing.disclosed",
    ...inScope({ driveId: page?.driveId ?? scopeId, scopeId }),
    verb,
    runId,
  };
}

/** The context in which operations run for an agent: it records what they read and change, and stops disclosures. */
export function guardedContext(
  services: Services,
  run: RunRecord,
  { open, own }: Reach,
  author: Actor["author"],
): Context & { turn: Turn } {
  const turn: Turn = {
    read: (scopeIds) => expose(run, "scopes", scopeIds),
    closed(scopeId, title) {
      if (!own.has(scopeId)) return;
      throw new NeedsApproval(
        "disclosure",
        `Let the agent use “${title}”, and pages with the same access, for this answer? Not everyone in this chat can open it. They will see the answer, but not the pages.`,
        { read: scopeId },
      );
    },
    writing: (page) => checkDestination(services.db, run, page),
    async changed(trx, change) {
      const page =
        change.kind === "automation"
          ? { scopeId: change.driveId, title: change.name }
          : await trx
              .selectFrom("pages")
              .select(["scopeId", "title"])
              .where("id", "=", change.pageId)
              .executeTakeFirstOrThrow();
      // Text has been through `writing`, and the trash shows nobody anything new.
      if (!["edited", "trashed", "restored"].includes(change.kind)) await checkDestination(trx, run, page);
      await recordChange(trx, run.id, page.title, change);
      await saveRun(trx, run);
    },
  };
  return {
    ...services,
    actor: {
      userId: run.askerId,
      author,
      rights: open,
      keyScopes: run.request.keyScopes,
      keyId: run.request.keyId,
      via: viaOf(run, author),
    },
    turn,
  };
}
