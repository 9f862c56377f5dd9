import { join } from "node:path";
import { storedSecret } from "../platform/data-folder.ts";
import { Vault } from "../platform/secrets.ts";
import type { Settings } from "../platform/settings.ts";
import type { Header } from "./archive.ts";

type Secrets = Pick<Header, "secret" | "secretCheck">;

export function secretsOf(settings: Settings): Secrets {
  const given = settings.env.COTERIE_SECRET;
  const secret = given || storedSecret(settings);
  if (!secret) return { secret: null, secretCheck: null };
  return { secret: given ? null : secret, secretCheck: new Vault(secret).seal("backup") };
}

function opens(secret: string, sealed: string): boolean {
  try {
    new Vault(secret).open(sealed);
    return true;
  } catch {
    return false;
  }
}

/** The secret to put in the data folder, if any. Refuses if the restored server would run under another. */
export function secretToKeep(settings: Settings, { secret, secretCheck }: Secrets): string | null {
  const given = settings.env.COTERIE_SECRET;
  const present = given || storedSecret(settings);
  if (!secretCheck || (present ? opens(present, secretCheck) : secret)) return present ? null : secret;
  const path = join(settings.dataDir, "secret");
  const problem = present
    ? `${given ? "COTERIE_SECRET" : path} is not the secret that this backup was made under.`
    : "This backup was made under a COTERIE_SECRET, which it does not hold.";
  const remedy = secret
    ? `${given ? "Unset it" : "Move it away"}, and the backup's own is put at ${path}.`
    : "Set COTERIE_SECRET to the old server's.";
  throw new Error(
    `${problem} ${remedy} Or add --new-secret: stored provider and source keys must then be entered again, and participants' present tokens stop working.`,
  );
}
