import { expect, test } from "vitest";
import { wordingOf } from "../../../shared/tool-wording.ts";
import { operations } from "../../api.ts";
import { isTool } from "../operation.ts";

test("every tool has words of its own for status lines", () => {
  const names = operations.filter(isTool).map(({ name }) => name);
  expect(names).toContain("list_automation_runs");
  expect(names.filter((name) => wordingOf(name, {})[0] === "use")).toEqual([]);
});
