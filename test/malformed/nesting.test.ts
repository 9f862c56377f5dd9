import { expect, test } from "vitest";
import { operations } from "../../src/server/api.ts";
import { parseInput } from "../../src/server/features/operation.ts";
import { Refusal } from "../../src/server/platform/errors.ts";
import { LIMITS } from "../../src/shared/limits.ts";
import { nested } from "./values.ts";

test("no field of any operation takes a value that is nested deeply enough to overflow the stack", () => {
  const deep = JSON.parse(nested('{"a":', "}", 20_000));
  for (const { name, input } of operations) {
    for (const field of Object.keys(input.shape)) {
      const parse = () => parseInput(input, { [field]: deep });
      expect(parse, `${name} ${field}`).toThrow(Refusal);
      expect(parse, `${name} ${field}`).toThrow(`${LIMITS.jsonDepth} levels`);
    }
  }
});
