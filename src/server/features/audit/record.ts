import type { AuditAction, AuditDetails, AuditTopic } from "../../../shared/audit.ts";
import type { Actor } from "../../access/actor.ts";
import { type Db, inBatches, lock } from "../../platform/database.ts";

/** Whom an entry is credited to. Any `Actor` will do. */
export type Doer = Partial<Pick<Actor, "userId" | "keyId" | "via">>;

export const ON_HOST: Doer = { via: { kind: "host" } };

/** These name things by id, and are given their names when someone reads them. */
export interface StoredDetails extends AuditDetails {
  fromScopeId?: string;
  toScopeId?: string;
  grants?: { userId: string; role?: string }[] | undefined;
}

export interface AuditEvent extends StoredDetails {
  action: AuditAction;
  memberId?: string | undefined;
  driveId?: string | undefined;
  pageId?: string | undefined;
  /** The run that it concerns, when a person acts on one. */
  runId?: string;
}

export type Deed = { by: Doer; event: AuditEvent };

/** How an entry names a scope, which is a drive or a restricted page. */
export const inScope = ({ driveId, scopeId }: { driveId: string; scopeId: string }): Partial<AuditEvent> => ({
  driveId,
  pageId: scopeId === driveId ? undefined : scopeId,
});

/**
 * Appends entries in the transaction of the change that they record. The log stays locked until it commits, so
 * numbers become visible in order and a cursor misses none. Call it last: a transaction that went on to wait for
 * another lock could deadlock.
 */
export async function appendDeeds(trx: Db, deeds: Deed[]): Promise<void> {
  if (deeds.length === 0) return;
  await lock(trx, "audit");
  const last = await trx.selectFrom("audit").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  const at = Date.now();
  const rows = deeds.map(
    ({ by, event: { action, memberId, driveId, pageId, runId, ...details } }, index) =>
      ({
        id: (last?.id ?? 0) + index + 1,
        at,
        topic: action.slice(0, action.indexOf(".")) as AuditTopic,
        action,
        via: by.via?.kind ?? (by.keyId ? "key" : "session"),
        userId: by.userId ?? null,
        keyId: by.keyId ?? null,
        agentId: by.via?.agentId ?? null,
        runId: runId ?? by.via?.runId ?? null,
        memberId: memberId ?? null,
        driveId: driveId ?? null,
        pageId: pageId ?? null,
        details: JSON.stringify(details),
      }) as const,
  );
  for (const batch of inBatches(rows)) await trx.insertInto("audit").values(batch).execute();
}

/** `appendDeeds` for one doer. */
export const record = (trx: Db, by: Doer, ...events: AuditEvent[]): Promise<void> =>
  appendDeeds(
    trx,
    events.map((event) => ({ by, event })),
  );

/** Makes a change and records it in one transaction. */
export function recorded<T>(
  { db, actor }: { db: Db; actor: Doer },
  event: AuditEvent | ((result: T) => AuditEvent),
  change: (trx: Db) => Promise<T>,
): Promise<T> {
  return db.transaction().execute(async (trx) => {
    const result = await change(trx);
    await record(trx, actor, typeof event === "function" ? event(result) : event);
    return result;
  });
}

/** Within `changeTree`: has the entry appended as the transaction ends. */
export function audit({ actor, deeds }: { actor: Doer; deeds: Deed[] }, event: AuditEvent): void {
  deeds.push({ by: actor, event });
}
