import type { Study } from "../../../../shared/studies/study.ts";
import type { Db } from "../../../platform/database.ts";
import { notFound } from "../../../platform/errors.ts";
import { Session } from "./session.ts";

const KEPT_VERSIONS = 50;
/** A version never changes, so every node may keep its own copy. */
const versions = new Map<string, Study>();

export async function loadVersion(db: Db, studyId: string, number: number): Promise<Study> {
  const key = `${studyId} ${number}`;
  const kept = versions.get(key);
  if (kept) return kept;
  const row = await db
    .selectFrom("studyVersions")
    .select("compiled")
    .where("studyId", "=", studyId)
    .where("number", "=", number)
    .executeTakeFirst();
  const study: Study = JSON.parse((row ?? notFound("study")).compiled);
  // A transaction may have added the version, and may yet be rolled back.
  if (db.isTransaction) return study;
  if (versions.size >= KEPT_VERSIONS) versions.clear();
  versions.set(key, study);
  return study;
}

export async function findSession(db: Db, id: string): Promise<Session | undefined> {
  const row = await db.selectFrom("studySessions").selectAll().where("id", "=", id).executeTakeFirst();
  return row && new Session(row, await loadVersion(db, row.studyId, row.version));
}

/** The sessions in a group, in the order of joining. */
export async function memberIds(db: Db, groupId: string): Promise<string[]> {
  const members = db.selectFrom("studyGroups").select("sessionId").where("groupId", "=", groupId);
  return (await members.orderBy("position").execute()).map(({ sessionId }) => sessionId);
}
