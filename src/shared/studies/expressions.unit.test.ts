import { expect, test } from "vitest";
import { evaluate, inspectExpression } from "./expressions.ts";
import { defaultState, fillTemplate, isStatePath, readPath, stateProblem, writePath } from "./state.ts";
import type { State } from "./study.ts";

const state = {
  score: 7,
  likert: "4",
  blank: "",
  music: "rock and roll",
  aside: "other (say which)",
  quote: "it's",
  name: " Ada ",
  done: true,
  none: null,
  pets: ["cat", "2"],
  chat: { messages_sent: 2.5 },
};

test.each([
  ["session_state.score >= 7", true],
  ["session_state.score>7", false],
  ["user_state.chat.messages_sent < 3", true],
  ["session_state.likert == '4'", true],
  ["session_state.likert == 4", true],
  ["session_state.likert > 3", true],
  ["session_state.likert > '3'", false],
  ["session_state.blank == 0", false],
  ["session_state.blank == ''", true],
  ["session_state.none < 1", false],
  ["session_state.none == null", false],
  ["session_state.done == true", true],
  ["session_state.done == 'true'", false],
  ["session_state.done == 1", false],
  ["session_state.missing != 1", true],
  ["session_state.missing < 1", false],
  ["session_state.constructor", false],
  ["session_state.music == rock and roll", true],
  ['session_state.music == "rock and roll"', true],
  ["session_state.aside == other (say which)", true],
  ["(session_state.aside == other (say which))", true],
  ["session_state.quote == 'it's'", true],
  ["session_state.music == rock and roll and session_state.score == 7", true],
  ["session_state.likert == '4' and session_state.music == 'jazz'", false],
  ["session_state.score == 7 or session_state.score == 1 and session_state.done == false", true],
  ["(session_state.score == 7 or session_state.score == 1) and not session_state.done", false],
  ["not session_state.score == 1 && session_state.done", true],
  ["session_state.score == session_state.score", false],
  ["session_state.score > (session_state.likert)", true],
  ["floor(session_state.chat.messages_sent) == 2 and ceil(session_state.chat.messages_sent) == 3", true],
  ["session_state.likert > round(session_state.chat.messages_sent)", true],
  ["lower(trim(session_state.name)) == ada and upper(session_state.quote) != x", true],
  ["includes(session_state.pets, 'cat') and includes(session_state.pets, 2)", true],
  ["includes(session_state.music, 'jazz')", false],
  ["score > 1", false],
  ["session_state.score !=", false],
  ["(".repeat(100_000), false],
])("condition %#", (expression, expected) => {
  expect(evaluate(expression, state), expression).toBe(expected);
});

test("an unreadable condition says where it goes wrong", () => {
  expect(inspectExpression("session_state.a = 1").error).toContain("at “= 1”");
});

test("writes nest, copy their value and never reach a prototype", () => {
  const written: State = { a: 1 };
  const value = { c: 1 };
  writePath(written, "a.b", value);
  writePath(written, "a.b.c", 2);
  writePath(written, "constructor.prototype.x", 1);
  expect([readPath(written, "a.b.c"), value.c, "x" in {}]).toEqual([2, 1, false]);
  expect(["a.", ".a", "$a", "", "a.__proto__.b"].filter(isStatePath)).toEqual([]);
  expect(() => writePath(written, "__proto__.x", 1)).toThrow();
});

test("declared state gives defaults and refuses only what cannot fit", () => {
  const session_state: Record<string, State> = {
    age: { type: "integer", minimum: 18 },
    deal: { properties: { price: { type: "number", default: 0 } }, additionalProperties: false },
  };
  const problem = stateProblem.bind(null, { session_state });
  expect(defaultState({ session_state })).toEqual({ deal: { price: 0 } });
  for (const value of [20, "20", "", null]) expect(problem("age", value)).toBeUndefined();
  expect(problem("other.name", 1)).toBeUndefined();
  expect(problem("age", 20.5)).toBe("Enter a whole number.");
  expect(problem("age", 3)).toBe("Enter 18 or more.");
  expect(problem("deal", { price: "low" })).toBe("Enter a number.");
  expect(problem("deal.colour", "red")).toBeDefined();
});

test("templates are filled once, and keep what is missing", () => {
  const text = "{{session_state.a}} {{user_state.b.c}} {{session_state.x}} {{ session_state.a }}";
  expect(fillTemplate(text, { a: "{{session_state.b}}", b: { c: [1, 2] } }, (value) => `<${value}>`)).toBe(
    "<{{session_state.b}}> <1,2> {{session_state.x}} {{ session_state.a }}",
  );
});
