import type { SuggestionKind } from "../../../shared/hygiene.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { groupAlike } from "./alike.ts";
import type { InventoryFile as File, Inventory } from "./inventory.ts";

/** A page as it was when a suggestion was made. A folder has no version. */
export interface Member {
  id: string;
  scopeId: string;
  version?: number;
  size?: number;
}

export interface Finding {
  keep?: Member;
  trash: Member[];
  /** The empty folders under the one that goes. */
  inside?: Member[];
}

export interface Facts extends Inventory {
  /** From `copiesOf`. */
  copies: File[][];
  /** What a page links to or embeds never goes. */
  linked: Set<string>;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * Sets of equal files, the one most worth keeping first. Copies with different readers are never a set:
 * whoever can open only one of them would lose their last. Empty files are equal by accident.
 */
export function copiesOf(files: File[], linked: Set<string>, labelled: Set<string>): File[][] {
  const worth = ({ id, version }: File): number =>
    4 * Number(linked.has(id)) + 2 * Number(labelled.has(id)) + Number(version > 1);
  return groupBy(
    files.filter(({ size }) => size > 0),
    ({ scopeId, sha256 }) => scopeId + sha256,
  ).map((set) =>
    set.sort((a, b) => worth(b) - worth(a) || a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1)),
  );
}

function keepingFirst(sets: File[][], { linked }: Facts): Finding[] {
  return sets.flatMap(([keep, ...others]) => {
    const trash = others.filter(({ id }) => !linked.has(id)).slice(0, LIMITS.bulkPages);
    return trash.length > 0 ? { keep, trash } : [];
  });
}

const isNear = (a: number, b: number, share: number): boolean => Math.abs(a - b) <= share * Math.max(a, b);
const pixels = ({ width, height }: File): number => (width ?? 0) * (height ?? 0);
const shape = ({ width, height }: File): number => (width ?? 1) / (height ?? 1);

/** Of pictures the sharpest stays, and of texts the latest. A text is compared only with its own format. */
function similar(facts: Facts): Finding[] {
  const distinct = facts.copies.flatMap(([file]) =>
    file?.likeness ? { file, likeness: file.likeness } : [],
  );
  const families = groupBy(
    distinct,
    ({ file }) => file.scopeId + (file.kind === "image" ? "" : file.mediaType),
  );
  const sets = families.flatMap((family) => {
    const arePictures = family[0]?.file.kind === "image";
    family.sort(
      ({ file: a }, { file: b }) =>
        (arePictures ? pixels(b) - pixels(a) || b.size - a.size : b.date - a.date) ||
        b.createdAt - a.createdAt ||
        (a.id < b.id ? -1 : 1),
    );
    return groupAlike(family, ({ file: a }, { file: b }) =>
      arePictures ? isNear(shape(a), shape(b), 0.02) : isNear(a.size, b.size, 0.2),
    );
  });
  return keepingFirst(
    sets.map((set) => set.map(({ file }) => file)),
    facts,
  );
}

function large({ files, linked }: Facts): Finding[] {
  const { largeBytes, oldDays } = LIMITS.suggestions;
  const before = Date.now() - oldDays * 86_400_000;
  return files
    .filter(({ id, size, date }) => size >= largeBytes && date < before && !linked.has(id))
    .map((file) => ({ trash: [file] }));
}

function empty({ emptyFolders, linked }: Facts): Finding[] {
  const findings = new Map<string | null, Required<Omit<Finding, "keep">>>();
  for (const folder of emptyFolders((id) => linked.has(id))) {
    const above = findings.get(folder.parentId);
    above?.inside.push(folder);
    findings.set(folder.id, above ?? { trash: [folder], inside: [] });
  }
  return [...new Set(findings.values())];
}

export const RULES: Record<SuggestionKind, (facts: Facts) => Finding[]> = {
  duplicates: (facts) => keepingFirst(facts.copies, facts),
  similar,
  large,
  empty,
};
