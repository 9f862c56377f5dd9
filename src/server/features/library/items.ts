import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import { visible } from "../../access/rights.ts";
import { inBatches, isoTime } from "../../platform/database.ts";
import type { Tables } from "../../platform/tables.ts";
import type { Context } from "../operation.ts";
import { locate, selectPages, summarize } from "../pages/queries.ts";

function factsOf(info: Tables["fileInfo"]): FileFacts {
  const { kind, mediaType, size, version, width, height, state, error } = info;
  return {
    ...{ kind, mediaType, size, version, width, height, state, error },
    tags: [],
    date: isoTime(info.date),
    hasThumbnail: info.hasThumbnail === 1,
    description: info.description ?? info.modelDescription,
    describedBy: info.description !== null ? "person" : info.modelDescription !== null ? "model" : null,
  };
}

/** These pages as the library shows them, in this order, without those that are trashed or closed to the actor. */
export async function describeItems(
  context: Pick<Context, "db" | "actor" | "turn">,
  pageIds: string[],
): Promise<LibraryItem[]> {
  const { db, actor, turn } = context;
  const items = new Map<string, LibraryItem>();
  for (const ids of inBatches(pageIds)) {
    const [pages, infos] = await Promise.all([
      selectPages(db)
        .select((eb) => [
          eb.selectFrom("users").select("name").whereRef("users.id", "=", "pages.createdBy").as("person"),
          eb.selectFrom("authors").select("name").whereRef("authors.id", "=", "pages.createdBy").as("agent"),
        ])
        .where("pages.id", "in", ids)
        .where("trashedAt", "is", null)
        .where(visible(actor.rights))
        .execute(),
      db.selectFrom("fileInfo").selectAll().where("pageId", "in", ids).execute(),
    ]);
    // After the states, so that a file which is said to be described has its tags.
    const tags = db.selectFrom("fileTags").select(["pageId", "tag"]).where("pageId", "in", ids);
    const tagRows = await tags.orderBy("tag").execute();
    turn?.read(pages.map(({ scopeId }) => scopeId));
    const facts = new Map(infos.map((info) => [info.pageId, factsOf(info)]));
    for (const { pageId, tag } of tagRows) facts.get(pageId)?.tags.push(tag);
    for (const page of await locate(context, pages)) {
      const addedBy = { id: page.createdBy, name: page.person ?? page.agent ?? "" };
      const file = facts.get(page.id);
      items.set(page.id, { ...summarize(actor.rights, page), path: page.path, addedBy, file });
    }
  }
  return pageIds.flatMap((id) => items.get(id) ?? []);
}
