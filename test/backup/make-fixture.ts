// Stores a sample made by this version, for every later one to open. Run it once for each release:
//   npx vitest run --config test/backup/make-fixture.config.ts
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { backUp } from "../../src/server/backup/backup.ts";
import { startServer } from "../../src/server/main.ts";
import { VERSION } from "../../src/server/platform/version.ts";
import * as people from "../support/people.ts";
import { emptySettings, FIXTURES } from "./restored.ts";
import { makeSample, readSample, scriptedModels } from "./sample.ts";

const { model, env } = await scriptedModels();

test(`stores the data of ${VERSION}`, async () => {
  // Fails if this version has its fixture: one that is released never changes.
  const folder = join(FIXTURES, VERSION);
  mkdirSync(folder);
  const settings = await emptySettings(env, "sqlite");
  const server = await startServer(settings, { host: "127.0.0.1", port: 0 });
  const owner = await people.join(server.setupUrl, "Owner");
  const sample = await makeSample(owner, model);
  await expect.poll(() => server.services.db.selectFrom("studyPresence").selectAll().execute()).toEqual([]);
  await server.services.search.catchUp();
  const seen = await readSample(owner, sample);
  writeFileSync(join(folder, "expected.json"), JSON.stringify({ sample, seen }, null, 1));
  await backUp(settings, join(folder, "backup"));
  await server.close();
  // Most of a small database is empty pages.
  mkdirSync(join(folder, "data"));
  for (const name of ["coterie.db", "search.db"])
    writeFileSync(join(folder, "data", `${name}.gz`), gzipSync(readFileSync(join(settings.dataDir, name))));
  for (const name of ["files", "secret"])
    cpSync(join(settings.dataDir, name), join(folder, "data", name), { recursive: true });
});
