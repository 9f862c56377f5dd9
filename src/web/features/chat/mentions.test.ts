import { expect, test } from "vitest";
import { labelled, mentionAt, splitMentions, withLinks } from "./mentions.ts";

const plan = { id: "a1", title: "Plan" };

test.each([
  ["@", ""],
  ["See @road m", "road m"],
  ["请看@计划", "计划"],
  ["@Pla", "Pla"],
  ["owner@example", undefined],
  ["Meet @ noon", undefined],
  ["@Plan and more", undefined],
  ["@one\ntwo", undefined],
])("%j is a search for %j", (text, query) => {
  expect(mentionAt(text, text.length, [plan])?.query).toBe(query);
});

test("mentions survive being sent, whatever their titles hold", () => {
  const pages = [
    plan,
    { id: "b2", title: "Plan [draft] \\ @Plan" },
    labelled({ id: "c3", title: "Plan" }, [plan]),
  ];
  const sent = withLinks("@Plan [draft] \\ @Plan, @Plan (2), @Plan. Not @Planet or me@Plan", pages);
  expect(splitMentions(sent)).toEqual([
    "",
    pages[1],
    ", ",
    { id: "c3", title: "Plan (2)" },
    ", ",
    plan,
    ". Not @Planet or me@Plan",
  ]);
});
