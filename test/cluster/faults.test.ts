import { setTimeout as sleep } from "node:timers/promises";
import * as prng from "lib0/prng";
import { expect, onTestFinished, test } from "vitest";
import { suiteNeeding } from "../needs.ts";
import { INITDB, NGINX, VALKEY } from "../support/daemons.ts";
import { scriptedModel } from "../support/model.ts";
import { join } from "../support/people.ts";
import { WEED } from "../support/s3.ts";
import { startStack } from "./stack.ts";
import { chats, editors, script, study } from "./workloads.ts";

const FAULTS = Number(process.env.TEST_FAULTS ?? 5);
const SEED = Number(process.env.TEST_SEED ?? 1);
const MISSING = "Put `nginx`, `valkey-server`, PostgreSQL's `initdb` and SeaweedFS's `weed` on PATH.";

const model = await scriptedModel();

suiteNeeding(INITDB && NGINX && VALKEY && WEED, MISSING, "two nodes behind nginx", () => {
  const timeout = 300_000 + FAULTS * 60_000;
  test(`lose nothing that was seen, and double nothing, over ${FAULTS} faults`, { timeout }, async () => {
    model.otherwise(script);
    const stack = await startStack({
      ...model.env,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "scripted",
      COTERIE_LOG_LEVEL: process.env.COTERIE_LOG_LEVEL ?? "fatal",
    });
    const owner = await join(stack.setupUrl, "Owner");
    const end = new AbortController();
    onTestFinished(() => end.abort());
    const [typing, ...talking] = [
      await editors(owner, stack.nodeUrls, end.signal),
      await chats(owner, end.signal),
      await study(owner, end.signal),
    ];
    const workloads = [typing, ...talking];
    const resumed = (some = workloads) =>
      Promise.all(
        some.map(({ progress }) => expect.poll(progress, { timeout: 90_000 }).toBeGreaterThan(progress())),
      );
    await resumed();

    const random = prng.create(SEED);
    const kinds = Object.keys(stack.faults);
    const counts: Record<string, number> = {};
    for (let count = 0; count < FAULTS; count++) {
      // Every kind comes once, and then they are drawn, the slow last one seldom.
      const kind = kinds[count] ?? prng.oneOf(random, prng.real53(random) < 0.7 ? kinds.slice(0, -1) : kinds);
      counts[kind] = (counts[kind] ?? 0) + 1;
      await sleep(prng.int32(random, 0, 1000));
      expect(stack.crashed()).toBe(0);
      await stack.faults[kind]?.(prng.int32(random, 0, 1), prng.int32(random, 0, 1500));
      // The next fault often comes while turns are still being recovered from this one.
      await resumed(count % 4 === 3 ? workloads : [typing]);
    }
    await resumed();
    end.abort();
    for (const workload of workloads) Object.assign(counts, await workload.finish());
    expect(stack.crashed()).toBe(0);
    console.log(`Seed ${SEED}:`, counts);
  });
});
