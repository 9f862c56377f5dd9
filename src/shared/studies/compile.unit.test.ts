import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { compileStudy } from "./compile.ts";
import { problemLine } from "./format/problems.ts";
import { defaultState, stateProblem } from "./state.ts";

const EXAMPLES = new URL("../../../examples/", import.meta.url);
const examples = readdirSync(EXAMPLES)
  .filter((name) => name.endsWith(".yaml"))
  .map((name) => readFileSync(new URL(name, EXAMPLES), "utf8"));

const lint = (source: string) => compileStudy(source, { readHtml: (path) => path }).problems.map(problemLine);

/** A study whose first page has these keys, and leads to an end page. */
const around = (page: object, top: object = {}) =>
  stringify({
    pages: [
      { id: "p", buttons: [{ text: "Go", action: { type: "next" } }], ...page },
      { id: "done", end: true },
    ],
    ...top,
  });
const withComponent = (type: string, props?: object, top?: object) =>
  around({ components: [{ type, props }] }, top);

function compiled(source: string) {
  const { study, problems } = compileStudy(source, { readHtml: (path) => `<p>${path}</p>` });
  if (!study) throw new Error(problems.map(problemLine).join("\n"));
  return study;
}
const propsOf = (source: string) => compiled(source).pages.p.components.at(-1)?.props;
const itemOf = (item: object) =>
  propsOf(withComponent("survey", { items: [{ text: "Q", ...item }] })).items[0];

test("the examples have no problems, and read the same with a byte order mark and CRLF", () => {
  expect(examples.length).toBeGreaterThanOrEqual(4);
  for (const source of examples) {
    expect(lint(source)).toEqual([]);
    expect(compileStudy(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual(compileStudy(source));
  }
});

test("defaults are filled in", () => {
  expect(compiled("pages: [{ id: 007, end: true, components: [{ type: chat }] }]")).toEqual({
    schema_version: "0.1.0",
    initialPageId: "007",
    agents: [],
    matchmaking: [],
    allowRetake: false,
    requireAuth: true,
    session_state: {},
    pages: {
      "007": {
        id: "007",
        layout: "inline",
        onEnter: [],
        end: true,
        components: [
          {
            type: "chat",
            id: "chat-0",
            events: {},
            props: { agents: [], avatars: {}, placeholder: "Type a message..." },
          },
        ],
      },
    },
  });
});

test("shorthands expand in order, with their ids", () => {
  const button = { text: "Skip", skip_validation: true, action: { type: "go_to", target: "done" } };
  const { components } = compiled(
    around({
      componentType: "timer",
      props: { duration: "5" },
      components: ["Words", [button], { type: "text", props: { text: 5, markdown: true } }],
      surveyItems: [{ text: "Q", answerType: "text" }],
      text: "Top",
    }),
  ).pages.p;
  expect(components).toMatchObject([
    { id: "p_text", props: { text: "Top" } },
    { id: "p_survey", props: { items: [{ id: "survey_items_question_1", required: true }] } },
    { id: "p_buttons", props: { buttons: [{ id: "p_Go", action: { skipValidation: false } }] } },
    { id: "text-0", props: { text: "Words" } },
    { id: "buttons-1", props: { buttons: [{ action: { target: "done", skipValidation: true } }] } },
    { id: "text-2", props: { text: "5" } },
    { id: "timer-3", props: { duration: 5, visible: true } },
  ]);
});

test("the forms of an answer are equal, and its options win over the item's", () => {
  for (const form of [
    { answer: "numeric", min: 0 },
    { answer_type: "Number", min: 0 },
    { answer: { type: "numeric", min: 0 }, min: 5 },
    { answer: { type: "numeric", props: { min: 0 } } },
    { answer: { NUMERIC: { min: 0 } } },
  ])
    expect(itemOf(form).answer).toEqual({ type: "numeric", min: 0 });
  expect(itemOf({ answer: { "Free-Text": null, required: false } })).toMatchObject({
    required: false,
    answer: { type: "free_text" },
  });
  expect(itemOf({ answer: "likert 7" }).answer.choices[2]).toEqual({
    value: "3",
    label: "Somewhat disagree",
  });
  expect(itemOf({ answer: "radio", choices: ["yes", 2, { slug: "c", name: "See" }] }).answer.choices).toEqual(
    [
      { value: "yes", label: "yes" },
      { value: "2", label: "2" },
      { value: "c", label: "See" },
    ],
  );
});

test("a declared pool replaces the inline settings, even those that it omits", () => {
  const inline = { num_users: 4, timeoutTarget: "gone", conditions: ["a"], onMatchTarget: "done" };
  const source = withComponent(
    "matchmaking",
    { poolId: "trios", ...inline },
    { matchmaking: [{ id: "trios", num_users: 3 }] },
  );
  expect(propsOf(source)).toEqual({
    poolId: "trios",
    num_users: 3,
    timeoutSeconds: 120,
    onMatchTarget: "done",
  });
  expect(lint(source)).toHaveLength(3);
  expect(propsOf(withComponent("matchmaking", { assignmentType: "block" }))).toMatchObject({
    poolId: "default",
    assignment: { assignmentType: "block", conditions: ["control", "treatment"] },
  });
});

test("an agent's triggers and conditions become lists", () => {
  const agent = { id: "a", model: "m", system: "s", sendFirstMessage: true };
  const replyCondition = ["always", "Asked?", { type: "llm", prompt: "Polite?" }];
  const agents = [agent, { ...agent, id: "b", trigger: { every: 3 }, replyCondition }];
  expect(compiled(around({}, { agents })).agents).toMatchObject([
    { triggers: ["every_message"], replyConditions: [], sendFirstMessage: true, guardrails: true },
    { triggers: [{ every: 3 }], replyConditions: ["Asked?", "Polite?"], sendFirstMessage: false },
  ]);
});

test("a repeated page id takes the earlier page's place, and anchors merge", () => {
  const source = "pages:\n- &a { id: a, text: Old, end: true }\n- { id: b }\n- { <<: *a, text: New }";
  expect(compiled(source).pages.a).toMatchObject({
    next: "b",
    end: true,
    components: [{ props: { text: "New" } }],
  });
  expect(lint(source)).toContain("4:3: warning: This replaces the earlier page called “a”.");
});

test("declared state neither refuses an item's own answers nor stands in for a condition", () => {
  const study = compiled(
    around(
      {
        survey: [{ id: "agrees", text: "Q", answer: "radio", choices: ["yes", "no"] }],
        onEnter: [{ type: "randomize" }, { type: "randomize", stateKey: "arm.tone" }],
      },
      {
        user_state: {
          agrees: "bool",
          age: "int",
          treatment: { type: "string", default: "control" },
          arm: { default: { tone: "warm", round: 1 } },
        },
      },
    ),
  );
  expect(defaultState(study)).toEqual({ arm: { round: 1 } });
  expect(stateProblem(study, "agrees", "yes")).toBeUndefined();
  expect(stateProblem(study, "age", "old")).toBe("Enter a whole number.");
});

test("HTML is inlined from below the study's folder", () => {
  expect(propsOf(withComponent("html", { src: ".\\tasks\\x\\..\\a.html" })).html).toBe("<p>tasks/a.html</p>");
  const large = compileStudy(withComponent("html", { src: "a.html" }), {
    readHtml: () => "é".repeat(600_000),
  });
  expect(large.problems[0].message).toContain("1 MiB");
});

const item = (more: object) => withComponent("survey", { items: [{ text: "Q", answer: "text", ...more }] });
const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]`).join(
  "\n",
);

const seller = { id: "seller", model: "small", system: "Sell." };

test.each([
  ["", "1:1: error: A study is a map"],
  ["pages:\n\t- id: a", "2:1: error: This line is indented with a tab"],
  ["pages:\r\n  - id: a\r\n    id: b", "3:5: error: “id” is given twice"],
  [`k0: &k0 [a]\n${bomb}`, "error: With its aliases written out"],
  ["requireAuth:\u00a0false\npages: []", "There is a no-break space here"],
  ["pages: &a [*a]", "1:12: error: No anchor &a"],
  [`pages: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "error: A study nests at most 64"],
  ["pages: []\n---\npages: []", "2:1: error: A study is one YAML document"],
  ["pages:\n  - id: a\n    text: Note: this", "3:11: error: A key cannot start here"],
  ['pages: [{ id: "\\0" }]', "error: This text holds a NUL"],
  ["pages: [{ id: a, end: true }]\nrequireAuth: no", "2:14: error: “requireAuth” must be true or false"],
  [
    "pages: [{ id: a, end: true }]\nallow_retake: true",
    "2:1: warning: “allow_retake” means nothing here, and is ignored. Did you mean “allowRetake”?",
  ],
  ["pages: [{ id: a }]", "1:15: warning: The page “a” is a dead end"],
  ["pages: [{ id: a, end: true }, { id: b, end: true }]", "warning: Nothing leads to the page “b”"],
  [around({ end: true }), "warning: The study is over on an end page"],
  [
    around({ buttons: [{ text: "Go", action: { target: "don" } }] }),
    "error: There is no page “don”. Did you mean “done”?",
  ],
  [around({ components: [{ type: "text", when: "score > 1" }] }), "error: This condition cannot be read"],
  [around({ endRedirectUrl: "javascript:alert(1)" }), "must start with https://"],
  [around({}, { agents: [{ id: "a", system: "s" }] }), "error: “model” is missing"],
  [withComponent("media", { src: "/\\example.com/a.png" }), "must start with https://"],
  [withComponent("component"), "write it as an html component"],
  [withComponent("media", { src: "images/a.png" }), "warning: “images/a.png” will not load"],
  [withComponent("media", { src: "file:///a.png" }), "error: “file:///a.png” must start with https://"],
  [withComponent("chat", { agents: ["later"] }), "warning: The study declares no agents, so “later”"],
  [
    around({ components: [{ type: "chat", props: { agents: ["sellr"] } }] }, { agents: [seller] }),
    "error: There is no agent “sellr”. Did you mean “seller”?",
  ],
  [
    around(
      {
        components: [
          { type: "chat", when: "session_state.ai", props: { agents: ["seller"] } },
          { type: "chat" },
        ],
      },
      { agents: [seller] },
    ),
    "warning: This chat's agents answer on this page even while it is hidden",
  ],
  [withComponent("timer"), "error: “duration” is missing"],
  [withComponent("html", { src: "../a.html" }), "error: “../a.html” must be a file inside"],
  [withComponent("html", { html: "", write: ["chat_group_id"] }), "error: Only matchmaking sets"],
  [item({ id: "group_id" }), "error: Only matchmaking sets"],
  [item({ answer: "likret5" }), "Did you mean “likert5”?"],
  [item({ answer: "dropdown" }), "error: A dropdown item needs choices"],
  [item({ next: "nowhere" }), "error: There is no page “nowhere”"],
])("problem %#", (source, expected) => {
  expect(lint(source)).toContainEqual(expect.stringContaining(expected));
  expect(compileStudy(source).study === undefined).toBe(
    lint(source).some((line) => line.includes(": error: ")),
  );
});

test("whatever replaces a part of a study, the answer is a study or a placed error", () => {
  const spots = (value: unknown): [Record<string, unknown>, string][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, inner]) => [[value, key], ...spots(inner)])
      : [];
  const json = examples.map((source) => parse(source));
  fc.assert(
    fc.property(fc.constantFrom(...json), fc.nat(), fc.jsonValue({ maxDepth: 2 }), (example, at, value) => {
      const copy = structuredClone(example);
      const all = spots(copy);
      const [owner, key] = all[at % all.length];
      owner[key] = value;
      const { study, problems } = compileStudy(stringify(copy));
      expect(study !== undefined).toBe(problems.every(({ severity }) => severity === "warning"));
      for (const { from, to } of problems) expect(to).toBeGreaterThan(from);
    }),
    { seed: 1, numRuns: 150 },
  );
});
