import { sql } from "kysely";
import { candidates, inReach, type Reach, type Store } from "../store.ts";
import { queryTerms, titleKey } from "../words.ts";
import type { Test } from "./filters.ts";

export interface Named {
  test: Test;
  label: string;
}

/** What a query's names stand for. What is closed to the asker is exactly like what does not exist. */
export class Names {
  /** The scopes of the folders and tagged files whose names were recognized. */
  readonly scopeIds = new Set<string>();
  readonly #store: Store;
  readonly #reach: Pick<Reach, "actor" | "driveId">;
  #members: Promise<{ id: string; name: string; email: string }[]> | undefined;

  constructor(store: Store, { actor, driveId }: Pick<Reach, "actor" | "driveId">) {
    this.#store = store;
    this.#reach = { actor, driveId };
  }

  async #titled(name: string, parentIds?: string[]): Promise<{ id: string; title: string }[]> {
    const terms = queryTerms(name).map(({ word }) => ({ word, prefix: false }));
    const selection = terms.length > 0 ? this.#store.matching("searchTitles", terms) : undefined;
    const found = await candidates(this.#store.db, { ...this.#reach, type: "FOLDER" }, selection)
      .where("searchPages.key", "=", titleKey(name))
      .orderBy("searchPages.num")
      .execute();
    const folders = found.filter(({ parentId }) => !parentIds || parentIds.includes(parentId ?? ""));
    for (const { scopeId } of folders) this.scopeIds.add(scopeId);
    return folders;
  }

  /** Every folder of that title, or at the end of that path. */
  async folder(name: string): Promise<Named | undefined> {
    let folders = await this.#titled(name);
    if (folders.length === 0 && name.includes("/")) {
      let parentIds: string[] | undefined;
      for (const part of name.split("/").filter(Boolean)) {
        folders = await this.#titled(part, parentIds);
        parentIds = folders.map(({ id }) => id);
      }
    }
    return (
      folders[0] && {
        test: { type: "folder", ids: folders.map(({ id }) => id) },
        label: `In ${folders[0].title}`,
      }
    );
  }

  async tag(name: string): Promise<Named | undefined> {
    const tag = tagOf(name);
    const carrier = await this.#store.db
      .selectFrom("fileTags")
      .crossJoin("pages")
      .select("scopeId")
      .whereRef("pages.id", "=", "fileTags.pageId")
      .where("tag", "=", tag)
      .where(inReach(this.#reach))
      .limit(1)
      .executeTakeFirst();
    if (carrier) this.scopeIds.add(carrier.scopeId);
    return carrier && anyTag(tag);
  }

  /** By whole name, email address, or one part of a name. Every member may list the members. */
  async person(name: string): Promise<Named | undefined> {
    const key = titleKey(name).replace(/^@/, "");
    const { userId } = this.#reach.actor;
    if (["me", "i", "myself"].includes(key))
      return { test: { type: "person", ids: [userId] }, label: "Added by you" };
    this.#members ??= this.#store.db
      .selectFrom("users")
      .select(["id", "name", "email"])
      .where(
        sql<boolean>`id in (select others."userId" from members as own
          join members as others on others."workspaceId" = own."workspaceId" where own."userId" = ${userId})`,
      )
      .execute();
    const members = await this.#members;
    const whole = members.filter((member) => [member.name, member.email].map(titleKey).includes(key));
    const people =
      whole.length > 0 ? whole : members.filter((member) => titleKey(member.name).split(" ").includes(key));
    if (people.length === 0) return undefined;
    return {
      test: { type: "person", ids: people.map(({ id }) => id) },
      label: `Added by ${people.length === 1 ? people[0]?.name : name}`,
    };
  }
}

const tagOf = (name: string): string =>
  name.replace(/^#/, "").replace(/\s+/g, " ").toLowerCase().normalize("NFC");

/** A tag, whether or not any file has it. */
export const anyTag = (name: string): Named => ({
  test: { type: "tag", tag: tagOf(name) },
  label: `Tagged ${tagOf(name)}`,
});
