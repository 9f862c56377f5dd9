import { BLOCKS } from "../../../shared/blocks/grammar.ts";
import type { Build } from "../../../shared/conversations.ts";
import type { Plan } from "./plan.ts";
import type { Checked } from "./verify.ts";

/** How far a build has come. It is part of its run's progress, and so outlasts a card and a restart. */
export interface Building {
  /** The turn's steps before the build's first. */
  before: number;
  plan?: Plan;
  pages: Checked[];
  /** How many changes the turn had made when `pages` were run. */
  changes: number;
  /** Why the last try at a block was refused, until one succeeds. */
  refused?: string;
  /** The problems that the model has been told of as it worked, and when it wanted to stop. */
  told: string[];
  insisted: string[];
}

/** With the ids that the model needs to mend it. */
export type Item = Build["items"][number] & { pageId?: string; blockId?: string };

const nameOf = (type: string): string =>
  Object.entries(BLOCKS).find(([name]) => name === type)?.[1].label ?? "Block";

/** Each planned block beside the first block of its type that is left, then the blocks that were not planned. */
export function itemsOf({ plan, pages, refused }: Building): Item[] {
  const blocks = pages.flatMap((page) =>
    page.blocks.map(({ id, type, label, problem }): Item => {
      const state = problem ? "wrong" : "done";
      return { pageId: page.id, blockId: id, type: nameOf(type), label, state, problem };
    }),
  );
  const planned = (plan?.blocks ?? []).map(({ type, purpose: label }): Item => {
    const at = blocks.findIndex((block) => block.type === nameOf(type));
    const [block] = at < 0 ? [] : blocks.splice(at, 1);
    return { type: nameOf(type), state: "planned", ...block, label };
  });
  const items = [...planned, ...blocks];
  return refused ? [...items, { type: "Block", label: "", state: "wrong", problem: refused }] : items;
}

/** What keeps the build from being done. What is only missing so far counts once the work has `ended`. */
export function problemsOf(building: Building, ended: boolean): (Item & { problem: string })[] {
  const { plan, pages } = building;
  const page = (label: string, problem: string, pageId?: string): Item => {
    return { type: "Page", label, state: "wrong", problem, pageId };
  };
  const items = itemsOf(building);
  if (ended && plan && pages.length === 0) items.unshift(page(plan.title, "Nothing has been written."));
  if (ended)
    items.unshift(
      ...pages.filter(({ blank }) => blank).map(({ id, title }) => page(title, "It is empty.", id)),
    );
  return items.flatMap((item) => {
    const problem =
      ended && item.state === "planned" ? "It was planned, and has not been added." : item.problem;
    return problem ? { ...item, problem } : [];
  });
}
