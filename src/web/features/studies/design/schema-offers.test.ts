import { expect, test } from "vitest";
import { compileStudy } from "../../../../shared/studies/compile.ts";
import { STARTER } from "../starter.ts";
import { helpAt, offersAt } from "./schema-offers.ts";

/** `|` is the caret. */
const offered = (text: string) =>
  offersAt(text.replace("|", ""), text.indexOf("|"))?.offers.map(({ label }) => label);
const PAGE = "agents: [{ id: seller }]\npages:\n  - id: first\n    components:\n      - type: ";

test.each([
  ["|", "pages"],
  ["pages:\n  - id: a\n    la|\n  - id: b", "layout"],
  ["pages:\n  - id: a\n    layout: |\n", "split"],
  [`${PAGE}li|`, "live-workspace"],
  [`${PAGE}live-workspace\n        props:\n          |`, "editableBy"],
  [`${PAGE}chat\n        props: { agents: [|] }`, "seller"],
  [`${PAGE}chat\n        props:\n          agents:\n            - s|`, "seller"],
  [`${PAGE}timer\n        props: { action: { t| } }`, "target"],
  [`${PAGE}timer\n        props: { action: { target: | } }`, "first"],
])("completion %#", (text, label) => {
  expect(offered(text)).toContain(label);
});

test("keys that are there, or are older names, are not offered, and prose gets nothing", () => {
  expect(offered("pages: []\nagents: []\nmatchmaking: []\nschema_version: 1\n|")).toEqual([
    "initialPageId",
    "allowRetake",
    "requireAuth",
    "session_state",
  ]);
  expect(offered("pages:\n  - text: >\n      la|")).toBeUndefined();
});

test("help gives a key's meaning and default", () => {
  expect(helpAt(STARTER, STARTER.indexOf("requireAuth"))?.text).toMatch(/sign in.*Default: true$/);
});

test("the starter has no problems", () => {
  expect(compileStudy(STARTER).problems).toEqual([]);
});
