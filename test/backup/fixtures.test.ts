import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { backUp } from "../../src/server/backup/backup.ts";
import { restore } from "../../src/server/backup/restore.ts";
import type { Settings } from "../../src/server/platform/settings.ts";
import { emptySettings, expectUsable, FIXTURES, serveSample } from "./restored.ts";
import { readSample, scriptedModels } from "./sample.ts";

const { model, embedder, env } = await scriptedModels();

describe.each(readdirSync(FIXTURES))("what Coterie %s stored", (version) => {
  const folder = join(FIXTURES, version);
  const { sample, seen } = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));

  async function expectWhole(settings: Settings) {
    model.otherwise("Noted.");
    const server = await serveSample(settings, sample);
    // Later versions may say more.
    expect(await readSample(server.owner, sample)).toMatchObject(seen);
    await expectUsable(server, sample);
    expect(embedder.sent().join()).not.toContain("Twilight harbour");
  }

  test("opens whole from its backup", async () => {
    const settings = await emptySettings(env);
    await restore(settings, join(folder, "backup"));
    await expectWhole(settings);
  });

  test("opens whole from its data folder: in place, or moved to PostgreSQL", async () => {
    const stored = await emptySettings(env, "sqlite");
    cpSync(join(folder, "data"), stored.dataDir, { recursive: true });
    for (const name of readdirSync(stored.dataDir).filter((name) => name.endsWith(".gz"))) {
      const path = join(stored.dataDir, name);
      writeFileSync(path.slice(0, -".gz".length), gunzipSync(readFileSync(path)));
    }
    if (!process.env.TEST_DIALECT) return expectWhole(stored);
    const [moved, file] = [await emptySettings(env), join(stored.dataDir, "backup")];
    await backUp(stored, file);
    await restore(moved, file);
    await expectWhole(moved);
  });
});
