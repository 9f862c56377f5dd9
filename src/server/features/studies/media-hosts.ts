import type { Study } from "../../../shared/studies/study.ts";
import type { Db } from "../../platform/database.ts";
import { findStudy } from "./configs.ts";
import { loadVersion } from "./flow/load.ts";

const MOST_HOSTS = 100;
const RECENT_VERSIONS = 10;
/** As a policy names them: an origin, a host that is given without a scheme, or `data:`. */
const SOURCE = /^data:|(?:https?:\/\/|(?<=^\/\/))[a-z\d.-]+(?::\d+)?/gi;

const known = new WeakMap<Study, string[]>();

function hostsIn(study: Study): string[] {
  const hosts = known.get(study) ?? [];
  if (known.has(study)) return hosts;
  JSON.stringify([study.pages, study.agents], (key, value: unknown) => {
    const isMedia =
      typeof value === "string" &&
      (/^(src|captions|image)$/.test(key) || (key === "text" && value.includes("![")));
    if (isMedia) hosts.push(...(value.match(SOURCE) ?? []));
    return value;
  });
  known.set(study, hosts);
  return hosts;
}

/** The other hosts that a study's page may load media from: those in its YAML, as published and as lately used. */
export async function mediaHosts(db: Db, configId: string): Promise<string[]> {
  const study = await findStudy(db, configId);
  if (!study) return [];
  const versions = db.selectFrom("studyVersions").select("number").where("studyId", "=", study.id);
  const recent = await versions.orderBy("number", "desc").limit(RECENT_VERSIONS).execute();
  const hosts: string[] = [];
  for (const number of new Set([study.published ?? [], ...recent.map((row) => row.number)].flat()))
    hosts.push(...hostsIn(await loadVersion(db, study.id, number)));
  return [...new Set(hosts)].slice(0, MOST_HOSTS);
}
