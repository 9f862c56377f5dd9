/** Runs in a search thread, since it reads every file's row and the text of every page that has links. */
import { createHash } from "node:crypto";
import { SuggestionKind, type SuggestionTotal } from "../../../shared/hygiene.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Actor } from "../../access/actor.ts";
import type { Db } from "../../platform/database.ts";
import type { Store } from "../search/store.ts";
import { takeInventory } from "./inventory.ts";
import { linkedIds } from "./links.ts";
import { copiesOf, type Finding, type Member, RULES } from "./rules.ts";

/** Its id is `DRIVE.KIND.HASH`, a hash of its members and their versions, so any change to them makes another. */
export interface Proposal extends Finding {
  id: string;
  kind: SuggestionKind;
  saves: number;
}

export interface Asked {
  actor: Actor;
  driveId: string;
  kind?: SuggestionKind | undefined;
}

const digest = (parts: string[]): string =>
  createHash("sha256").update(parts.join()).digest("hex").slice(0, 20);
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const slim = ({ id, scopeId, version }: Member): Member => ({ id, scopeId, version });

export const membersOf = ({ keep, trash, inside = [] }: Finding): Member[] => [
  ...(keep ? [keep] : []),
  ...trash,
  ...inside,
];

/** Files that a person has described or tagged. */
async function labelledIds(db: Db): Promise<Set<string>> {
  const rows = await db
    .selectFrom("fileTags")
    .select("pageId")
    .where("source", "=", "person")
    .union(db.selectFrom("fileInfo").select("pageId").where("description", "is not", null))
    .execute();
  return new Set(rows.map(({ pageId }) => pageId));
}

/** Each kind's proposals that the actor has not dismissed, the largest saving first. */
async function survey(store: Store, { actor, driveId, kind }: Asked): Promise<Proposal[][]> {
  const { db } = store;
  const dismissals = await db
    .selectFrom("dismissedSuggestions")
    .select("suggestionId")
    .where((eb) => eb.and({ driveId, userId: actor.userId }))
    .execute();
  const dismissed = new Set(dismissals.map(({ suggestionId }) => suggestionId));
  const inventory = await takeInventory(db, actor, driveId);
  const linked = await linkedIds(store);
  const facts = { ...inventory, linked, copies: copiesOf(inventory.files, linked, await labelledIds(db)) };
  return (kind ? [kind] : SuggestionKind.options).map((kind) =>
    RULES[kind](facts)
      .map((finding): Proposal => {
        const { keep, trash, inside } = finding;
        const members = membersOf(finding).map(({ id, version }) => `${id} ${version}`);
        return {
          id: `${driveId}.${kind}.${digest([keep?.id ?? "", ...members.sort()])}`,
          kind,
          saves: sum(trash.map(({ size = 0 }) => size)),
          ...{ keep: keep && slim(keep), trash: trash.map(slim), inside: inside?.map(slim) },
        };
      })
      .filter(({ id }) => !dismissed.has(id))
      .sort((a, b) => b.saves - a.saves || (a.id < b.id ? -1 : 1)),
  );
}

/** As many of one kind's proposals as one step can apply, and their total. */
function together(driveId: string, all: Proposal[]): { some: Proposal[]; total: SuggestionTotal }[] {
  let room: number = LIMITS.bulkPages;
  const some = all.filter(({ trash }) => {
    room -= trash.length;
    return room >= 0;
  });
  const kind = some[0]?.kind;
  if (!kind) return [];
  const total = {
    id: `${driveId}.${kind}.${digest(some.map(({ id }) => id))}`,
    kind,
    suggestions: some.length,
    count: sum(some.map(({ trash }) => trash.length)),
    saves: sum(some.map(({ saves }) => saves)),
    more: some.length < all.length,
  };
  return [{ some, total }];
}

export interface Listed {
  proposals: Proposal[];
  hasMore: boolean;
  totals: SuggestionTotal[];
  /** The scopes that the totals draw on. */
  scopeIds: string[];
}

export async function listProposals(
  store: Store,
  asked: Asked,
  from: number,
  limit: number,
): Promise<Listed> {
  const kinds = await survey(store, { ...asked, kind: undefined });
  const all = kinds.flat().filter(({ kind }) => kind === (asked.kind ?? kind));
  return {
    proposals: all.slice(from, from + limit),
    hasMore: all.length > from + limit,
    totals: kinds.flatMap((proposals) => together(asked.driveId, proposals)).map(({ total }) => total),
    scopeIds: [
      ...new Set(
        kinds
          .flat()
          .flatMap(membersOf)
          .map(({ scopeId }) => scopeId),
      ),
    ],
  };
}

/** What an id stands for: one proposal, all those of a total, or none once it has gone stale. */
export async function findProposals(store: Store, asked: Asked, id: string): Promise<Proposal[]> {
  const all = (await survey(store, asked)).flat();
  const [whole] = together(asked.driveId, all);
  return whole?.total.id === id ? whole.some : all.filter((proposal) => proposal.id === id);
}
