import type { Page, PageType } from "../../../shared/pages.ts";
import { type Rights, visible } from "../../access/rights.ts";
import type { Db } from "../../platform/database.ts";
import { quoted, size } from "./material.ts";

/** These bound the queries, so that an outline costs the same in any drive. */
const FOLDERS_OPENED = 12;
const LEVELS_ABOVE = 4;
const CHILDREN = 100;
/** The part of the budget kept for the levels above the agent's folder. */
const ABOVE_SHARE = 0.3;

export interface Entry {
  id: string;
  title: string;
  type: PageType;
  path: string;
  /** How far it is from the agent: 1 for a page beside it. */
  steps: number;
  children: Entry[];
  /** Whether it holds pages that are not among `children`. */
  more: boolean;
}

type Folder = Pick<Entry, "path" | "steps" | "children" | "more"> & { id: string | null };

export interface Outline {
  text: string;
  /** Everything under the agent's folder and beside that folder, and the pages above it; nearest first. */
  near: Entry[];
  /** Every page named. */
  listed: Entry[];
}

export interface Position {
  db: Db;
  rights: Rights;
  agent: Pick<Page, "id" | "driveId" | "ancestors">;
  read(scopeIds: Iterable<string>): void;
}

const line = (entry: Entry, agentId: string): string =>
  `- ${quoted(entry.title)} ${entry.type} ${entry.id}${entry.id === agentId ? " (you)" : ""}`;

/** Lists a folder's first pages, as many as fit, and gives the size that they took. */
async function open({ db, rights, agent, read }: Position, folder: Folder, budget: number): Promise<number> {
  const limit = Math.min(CHILDREN, Math.ceil(budget / 32));
  const rows = await db
    .selectFrom("pages")
    .select(["id", "title", "type", "scopeId"])
    .select((eb) =>
      eb
        .selectFrom("pages as child")
        .select("child.scopeId")
        .whereRef("child.parentId", "=", "pages.id")
        .where("child.trashedAt", "is", null)
        .where(visible(rights, "child.scopeId"))
        .orderBy("child.position")
        .limit(1)
        .as("childScopeId"),
    )
    .where("driveId", "=", agent.driveId)
    .where("parentId", folder.id ? "=" : "is", folder.id)
    .where("trashedAt", "is", null)
    .where(visible(rights))
    // PostgreSQL sees the index's order only when the null parent is named in it.
    .orderBy("parentId")
    .orderBy("position")
    .limit(limit + 1)
    .execute();
  read(rows.flatMap((row) => [row.scopeId, row.childScopeId ?? row.scopeId]));
  let used = 0;
  for (const { id, title, type, childScopeId } of rows.slice(0, limit)) {
    const path = `${folder.path}/${title}`;
    const entry = {
      id,
      title,
      type,
      path,
      steps: folder.steps + 1,
      children: [],
      more: childScopeId !== null,
    };
    const cost = size(line(entry, agent.id)) + 2 * entry.steps + 4;
    if (used + cost > budget) break;
    used += cost;
    folder.children.push(entry);
  }
  folder.more = rows.length > folder.children.length;
  return used;
}

/** Breadth first, each level's folders sharing what is left, so that one large folder cannot take it all. */
async function openSubtree(position: Position, top: Folder, budget: number): Promise<void> {
  let left = budget - (await open(position, top, 0.7 * budget));
  let level = [top];
  for (let opened = 0; level.length > 0 && left > 0; opened += level.length) {
    level = level
      .flatMap((folder) => folder.children.filter((child) => child.more))
      .slice(0, FOLDERS_OPENED - opened);
    const share = left / level.length;
    for (const used of await Promise.all(level.map((folder) => open(position, folder, share)))) left -= used;
  }
}

function draw(folder: Folder, agentId: string, indent = ""): string[] {
  const lines = folder.children.flatMap((child) =>
    child.children.length > 0
      ? [indent + line(child, agentId), ...draw(child, agentId, `${indent}  `)]
      : [indent + line(child, agentId) + (child.more ? " …" : "")],
  );
  return folder.more ? [...lines, `${indent}- …`] : lines;
}

const below = (folder: Folder): Entry[] => folder.children.flatMap((child) => [child, ...below(child)]);

/** The subtree of the agent's folder, and the pages in each level above it, within `budget` bytes. */
export async function outline(position: Position, budget: number): Promise<Outline> {
  const { id: agentId, ancestors } = position.agent;
  const chain = ancestors.map((ancestor, index): Entry => {
    const path = ancestors.slice(0, index + 1).map(({ title }) => `/${title}`);
    return {
      ...ancestor,
      path: path.join(""),
      steps: ancestors.length - 1 - index,
      children: [],
      more: false,
    };
  });
  const top: Folder = { id: null, path: "", steps: ancestors.length, children: [], more: false };
  const [own = top, ...higher] = [...chain.toReversed(), top];
  const above = higher.slice(0, LEVELS_ABOVE);
  const aboveBudget = above.length > 0 ? ABOVE_SHARE * budget : 0;
  await Promise.all([
    openSubtree(position, own, budget - aboveBudget),
    ...above.map((folder) => open(position, folder, aboveBudget / above.length)),
  ]);
  const section = (heading: string, folder: Folder): string => {
    const name = folder.id ? `${quoted(folder.path, 200)} ${folder.id}` : "the top of the drive";
    return [`${heading}, ${name}:`, ...draw(folder, agentId)].join("\n");
  };
  const sections = [section("In your folder", own), ...above.map((folder) => section("Further up", folder))];
  if (higher.length > above.length) sections.push("The levels above these are not listed.");
  const near = [...below(own), ...(above[0]?.children ?? []), ...chain.slice(-LEVELS_ABOVE)];
  return {
    text: sections.join("\n\n"),
    near: [...new Map(near.map((entry) => [entry.id, entry])).values()].sort((a, b) => a.steps - b.steps),
    listed: [own, ...above].flatMap(below),
  };
}
