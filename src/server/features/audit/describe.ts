import type { AuditEntry, AuditNamed, AuditPerson } from "../../../shared/audit.ts";
import { sentenceOf, textOfPart } from "../../../shared/audit-sentences.ts";
import { inBatches, isoTime } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";
import { openDrives } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import type { StoredDetails } from "./record.ts";

type Reader = Pick<Context, "db" | "actor">;
type Id = string | null | undefined;

const distinct = (ids: Id[]): string[] => [...new Set(ids.flatMap((id) => id ?? []))];

async function peopleOf({ db }: Reader, ids: Id[]): Promise<Map<Id, AuditPerson>> {
  const people = new Map<Id, AuditPerson>();
  for (const batch of inBatches(distinct(ids))) {
    const users = db.selectFrom("users").select(["id", "name", "email"]).where("id", "in", batch);
    for (const user of await users.execute()) people.set(user.id, user);
  }
  return people;
}

/** The drives, pages and automations that still exist, named only where the reader could look the name up. */
async function namesOf({ db, actor: { rights } }: Reader, ids: Id[]): Promise<Map<string, AuditNamed>> {
  const names = new Map<string, AuditNamed>();
  const add = (
    kind: AuditNamed["kind"],
    { id, name }: { id: string; name: string },
    isOpen: boolean,
  ): void => {
    names.set(id, { id, kind, name: isOpen ? name : null, deleted: false });
  };
  const open = new Set((await openDrives(db, rights)).map(({ id }) => id));
  for (const batch of inBatches(distinct(ids))) {
    const drives = db.selectFrom("drives").select(["id", "name"]).where("id", "in", batch);
    for (const drive of await drives.execute()) add("drive", drive, open.has(drive.id));
    const pages = db.selectFrom("pages").select(["id", "title as name", "scopeId"]).where("id", "in", batch);
    for (const page of await pages.execute()) add("page", page, rights.has(page.scopeId));
    const automations = db
      .selectFrom("automations")
      .select(["id", "name", "driveId"])
      .where("id", "in", batch);
    for (const each of await automations.execute()) add("automation", each, rights.has(each.driveId));
  }
  return names;
}

/** Entries as this reader may see them, by the rights that they hold now. */
export async function describeEntries(reader: Reader, stored: Tables["audit"][]): Promise<AuditEntry[]> {
  const rows = stored.map((row) => ({ ...row, details: JSON.parse(row.details) as StoredDetails }));
  const people = await peopleOf(
    reader,
    rows.flatMap((row) => [
      row.userId,
      row.memberId,
      ...(row.details.grants ?? []).map(({ userId }) => userId),
    ]),
  );
  const names = await namesOf(
    reader,
    rows.flatMap((row) => [
      row.driveId,
      row.pageId,
      row.agentId,
      row.details.fromScopeId,
      row.details.toScopeId,
    ]),
  );
  const named = (id: Id, kind: AuditNamed["kind"]): AuditNamed | null =>
    id ? (names.get(id) ?? { id, kind, name: null, deleted: true }) : null;

  return rows.map(({ id, at, action, via, keyId, runId, ...row }) => {
    const { fromScopeId, toScopeId, grants, label, ...details } = row.details;
    const page = named(row.pageId, "page");
    const seesInside = page ? page.name !== null : reader.actor.rights.has(row.driveId ?? "");
    const entry = {
      id,
      at: isoTime(at),
      action,
      user: people.get(row.userId) ?? null,
      via,
      keyId,
      agent: named(row.agentId, via === "automation" ? via : "page"),
      runId,
      member: people.get(row.memberId) ?? null,
      drive: named(row.driveId, "drive"),
      page,
      from: named(fromScopeId, "page"),
      to: named(toScopeId, "page"),
      grants:
        grants?.flatMap(({ userId, role }) => {
          const person = people.get(userId);
          return person ? { ...person, role } : [];
        }) ?? null,
      details: seesInside ? { ...details, label } : details,
    };
    return { ...entry, summary: sentenceOf(entry).map(textOfPart).join("") };
  });
}
