import { LIMITS } from "../../../shared/limits.ts";
import type { Db } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { reportChange } from "../audit/writes.ts";
import { requireDrive } from "../drives/queries.ts";
import { requireAllowed } from "../operation.ts";
import type { TreeContext } from "../pages/tree.ts";
import type { Change } from "../turn.ts";
import { type AutomationRow, findAutomation } from "./records.ts";

async function store(trx: Db, id: string, row: AutomationRow | undefined): Promise<void> {
  await (row
    ? trx
        .insertInto("automations")
        .values(row)
        .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    : trx.deleteFrom("automations").where("id", "=", id)
  ).execute();
}

/** Creates, changes or deletes an automation, in a way that an agent's turn can undo. */
export async function changeAutomation(
  tree: TreeContext,
  subject: AutomationRow,
  states: { from?: AutomationRow; into?: AutomationRow },
): Promise<void> {
  const { db, touch } = tree;
  const { id, driveId, name } = subject;
  if (!states.from) {
    const others = await db.selectFrom("automations").select("id").where("driveId", "=", driveId).execute();
    if (others.length >= LIMITS.automations.perDrive)
      throw new Refusal("too_large", `A drive holds at most ${LIMITS.automations.perDrive} automations.`);
  }
  await store(db, id, states.into);
  await reportChange(tree, { kind: "automation", pageId: id, driveId, name, ...states });
  touch(driveId, driveId);
}

export async function revertAutomation(
  tree: TreeContext,
  { pageId: id, driveId, from, into }: Extract<Change, { kind: "automation" }>,
): Promise<void> {
  await requireDrive(tree, driveId, "editor");
  if (!from) requireAllowed(tree.actor, "destructive", "destructive");
  const now = await findAutomation(tree.db, id);
  const settings = (row?: AutomationRow): string =>
    JSON.stringify(row && [row.name, row.query, row.action, row.since === null, row.ownerId]);
  if (settings(now) !== settings(into))
    throw new Refusal("conflict", "The automation has been changed since, and was left as it is.");
  await store(tree.db, id, from);
  tree.touch(driveId, driveId);
}
