import { expect, test } from "vitest";
import { runCrowd } from "./support/crowd.ts";
import { scriptedModel } from "./support/model.ts";

const model = await scriptedModel();

test("a crowd goes through a group study across kill -9, and its data is whole", async () => {
  model.otherwise("Noted.");
  const env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: "scripted" };
  const { faults, groups, messages } = await runCrowd({
    people: 30,
    arrivalMs: 6000,
    timeoutSeconds: 100,
    env,
  });
  expect(Object.entries(faults).filter(([, count]) => count > 0)).toEqual([]);
  expect([groups, messages]).toEqual([10, 30]);
}, 180_000);
