import { createHash } from "node:crypto";
import type { Updateable } from "kysely";
import { PROVIDER_IDS, type ProviderId } from "../../../shared/models.ts";
import type { Role } from "../../../shared/pages.ts";
import type { StudyKeys, StudySummary } from "../../../shared/studies/configs.ts";
import type { Study } from "../../../shared/studies/study.ts";
import { abilities } from "../../access/rights.ts";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import type { Vault } from "../../platform/secrets.ts";
import type { Tables } from "../../platform/tables.ts";
import { audit } from "../audit/record.ts";
import type { Context, HttpContext } from "../operation.ts";
import { type PageRow, requirePage } from "../pages/queries.ts";
import type { TreeContext } from "../pages/tree.ts";

export type StudyRow = Tables["studies"];
export type OpenedStudy = StudyRow & { page: PageRow };

/** Whoever may see it, and in the trash too. No study's config id is another's id. */
export function findStudy(db: Db, idOrConfigId: string): Promise<StudyRow | undefined> {
  return db
    .selectFrom("studies")
    .selectAll()
    .where((eb) => eb("id", "=", idOrConfigId).or("configId", "=", idOrConfigId))
    .executeTakeFirst();
}

/** The study, if the actor holds `role` on its page and that is not in the trash. */
export async function requireStudy(
  context: Pick<Context, "db" | "actor" | "turn">,
  idOrConfigId: string,
  role: Role,
): Promise<OpenedStudy> {
  const study = (await findStudy(context.db, idOrConfigId)) ?? notFound("page");
  return { ...study, page: await requirePage(context, study.id, role) };
}

export const versionHash = (source: string, study: Study): string =>
  createHash("sha256")
    .update(JSON.stringify([source, study]))
    .digest("hex");

/** Stores a version, or finds an equal one, and gives its number. It does not publish it. */
export async function addVersion(trx: Db, studyId: string, source: string, study: Study): Promise<number> {
  // Locks the study's row, so that two versions cannot take one number.
  await trx.updateTable("studies").set({ id: studyId }).where("id", "=", studyId).execute();
  const hash = versionHash(source, study);
  const versions = trx.selectFrom("studyVersions").select("number").where("studyId", "=", studyId);
  const equal = await versions.where("hash", "=", hash).executeTakeFirst();
  if (equal) return equal.number;
  const last = await versions.orderBy("number", "desc").limit(1).executeTakeFirst();
  const number = (last?.number ?? 0) + 1;
  await trx
    .insertInto("studyVersions")
    .values({ studyId, number, hash, source, compiled: JSON.stringify(study), createdAt: Date.now() })
    .execute();
  return number;
}

export async function updateStudy(
  tree: TreeContext,
  { page, ...before }: OpenedStudy,
  values: Updateable<StudyRow>,
): Promise<void> {
  const after = await tree.db
    .updateTable("studies")
    .set({ ...values, updatedAt: Date.now() })
    .where("id", "=", before.id)
    .returningAll()
    .executeTakeFirstOrThrow();
  const study = { driveId: page.driveId, pageId: page.id };
  if (after.published && after.published !== before.published)
    audit(tree, { action: "publishing.study_published", ...study, version: after.published });
  if (after.open !== before.open)
    audit(tree, { action: after.open ? "publishing.study_opened" : "publishing.study_closed", ...study });
  if (before.published && after.configId !== before.configId)
    audit(tree, { action: "publishing.study_moved", ...study });
  if (after.sealedKeys !== before.sealedKeys) audit(tree, { action: "settings.study_keys_set", ...study });
  tree.touch(page.driveId, page.scopeId);
}

/** A study's own provider keys. Those sealed under another server secret are left out. */
export function studyKeys(
  vault: Vault,
  { sealedKeys }: Pick<StudyRow, "sealedKeys">,
): Partial<Record<ProviderId, string>> {
  try {
    return sealedKeys ? JSON.parse(vault.open(sealedKeys)) : {};
  } catch {
    return {};
  }
}

/** The study's `sealedKeys` with these changes; as they are without any. */
export function sealKeys(vault: Vault, study: StudyRow, changes: StudyKeys = {}): string | null {
  if (Object.keys(changes).length === 0) return study.sealedKeys;
  const keys = Object.entries({ ...studyKeys(vault, study), ...changes }).filter(([, key]) => key);
  return keys.length > 0 ? vault.seal(JSON.stringify(Object.fromEntries(keys))) : null;
}

export function summarizeStudy(
  { actor, vault, http }: HttpContext,
  study: StudyRow,
  page: Pick<PageRow, "title" | "driveId" | "scopeId">,
): StudySummary {
  const { id, configId, published, tokenCap } = study;
  const keys = studyKeys(vault, study);
  return {
    id,
    configId,
    title: page.title,
    driveId: page.driveId,
    url: `${http.origin}/s/${configId}`,
    status: published === null ? "draft" : study.open ? "open" : "closed",
    published,
    metadata: JSON.parse(study.metadata),
    keys: PROVIDER_IDS.filter((provider) => keys[provider]),
    tokenCap,
    createdAt: isoTime(study.createdAt),
    updatedAt: isoTime(study.updatedAt),
    can: abilities(actor.rights, page.scopeId),
  };
}
