import { readSettings, type Settings } from "../server/platform/settings.ts";

/** The settings of a command that uses the database and the stored files, once both have been tried. */
export async function checkedSettings(dataDir: string): Promise<Settings> {
  const settings = readSettings(dataDir, process.env);
  const { checkStores } = await import("../server/preflight.ts");
  await checkStores(settings);
  return settings;
}
