import type { AutomationAction } from "../../../shared/automations.ts";
import { type Actor, barred } from "../../access/actor.ts";
import { isRevoked, memberActor } from "../../access/credentials.ts";
import type { Db } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import type { Tables } from "../../platform/tables.ts";
import { requireAgent } from "../agents/config.ts";
import { requireDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { requireDestination } from "../pages/tree.ts";

export type AutomationRow = Tables["automations"];
type Reader = Pick<Context, "db" | "actor" | "turn">;

export const actionOf = ({ action }: AutomationRow): AutomationAction => JSON.parse(action);

export function targetOf(action: AutomationAction): string | undefined {
  return action.type === "move" ? action.parentId : action.type === "ask" ? action.agentId : undefined;
}

export const findAutomation = (db: Db, id: string): Promise<AutomationRow | undefined> =>
  db.selectFrom("automations").selectAll().where("id", "=", id).executeTakeFirst();

/** A drive's automations are open to those who hold a role in the drive itself. */
export async function requireAutomation(
  context: Reader,
  id: string,
  role: "viewer" | "editor",
): Promise<AutomationRow> {
  const row = (await findAutomation(context.db, id)) ?? notFound("automation");
  await requireDrive(context, row.driveId, role).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === "not_found") notFound("automation");
    throw error;
  });
  return row;
}

/** Refuses unless the actor could do this action by hand, now. */
export async function requireAction(
  context: Reader,
  driveId: string,
  action: AutomationAction,
): Promise<void> {
  await requireDrive(context, driveId, "editor");
  if (action.type === "move") await requireDestination(context, { driveId, parentId: action.parentId });
  if (action.type !== "ask") return;
  const reason = barred(context.actor, "conversations", "write");
  if (reason) throw new Refusal("forbidden", reason);
  await requireAgent(context, action.agentId, "viewer");
}

/** Who an automation acts as: its owner with the rights that they hold now, within the limits that it was made under. */
export async function actorOf(db: Db, row: AutomationRow): Promise<Actor> {
  const via = { kind: "automation", agentId: row.id } as const;
  const owner = { ...(await memberActor(db, row.ownerId)), keyId: row.keyId ?? undefined, via };
  const keyScopes = row.keyScopes ? JSON.parse(row.keyScopes) : undefined;
  if (!row.confined) return { ...owner, keyScopes };
  const target = db.selectFrom("pages").select("scopeId");
  const folder = await target.where("id", "=", targetOf(actionOf(row)) ?? "").executeTakeFirst();
  const rights = new Map([...owner.rights].filter(([id]) => id === row.driveId || id === folder?.scopeId));
  return { ...owner, keyScopes, rights };
}

/** Why an automation cannot run as this actor, in words that any reader of its drive may see. */
export async function problemOf(db: Db, actor: Actor, row: AutomationRow): Promise<string | null> {
  if (await isRevoked(db, actor))
    return "The API key that set it up has been revoked. Turn it off and on to take it over.";
  const action = actionOf(row);
  try {
    await requireAction({ db, actor }, row.driveId, action);
    // It would send each new file to a model with nobody there, and that is for the drive's admin to allow.
    if (action.type === "ask" && !(await requireDrive({ db, actor }, row.driveId)).intelligence)
      return "It sends files to a model, and this drive has intelligence switched off. Its admin can turn it on in the drive's settings.";
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { name } = actor.author;
    const role = actor.rights.get(row.driveId);
    if (!role || role === "viewer") return `${name} can no longer edit this drive.`;
    return `Its ${action.type === "move" ? "folder" : "agent"} is gone, or ${name} can no longer use it.`;
  }
}
