import { linkedPageId } from "../../../shared/links.ts";
import type { Entry, Image, Shown } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import { thumbnailKey } from "../extraction/thumbnails.ts";
import { type Context, invoke } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { union } from "./exposure.ts";
import { NeedsApproval } from "./guard.ts";
import type { Run } from "./run.ts";
import { resultOf } from "./tools.ts";

/** How much of the pages mentioned in a message goes with it. The agent can read the others. */
const MENTIONS = { pages: 10, chars: 70_000 };

/** The ids of the pages that a message links to. */
export const mentionedIn = (content: string): string[] =>
  union(
    [...content.matchAll(/\]\((\/[^\s()]{1,200})\)/g)].flatMap(([, url = ""]) => linkedPageId(url) ?? []),
  );

/** Gives nothing for a page that the run may not open, and tells the asker if they could have. */
async function ifOpen<T>(run: Run, what: string, read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof NeedsApproval)
      run.note(`Not everyone in this chat can open ${what}, so the agent has to ask you before it reads it.`);
    else if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

/** The picture of a FILE page that is an image, as the library has prepared it for models. */
async function imageOf({ db }: Context, { id, title }: { id: string; title: string }): Promise<Image[]> {
  const images = db.selectFrom("fileInfo").select("pageId").where("kind", "=", "image");
  const key =
    (await images.where("pageId", "=", id).executeTakeFirst()) && (await thumbnailKey(db, id, "preview"));
  return key ? [{ name: title, key }] : [];
}

/** What goes with a question: the pages that it mentions, its images, and word of the page that is open. */
export async function attachedTo(run: Run, context: Context): Promise<Entry[]> {
  const { question, pageContext, mentions = [] } = run.record.request;
  const texts: string[] = [];
  const shown: Shown[] = [];
  const images: Image[] = (question.attachments ?? []).map(({ name, path }) => ({ name, key: path }));
  if (images.length > 0) texts.push("[The next message comes with images.]");
  let room = MENTIONS.chars;
  for (const pageId of union(mentionedIn(question.content), mentions).slice(0, MENTIONS.pages)) {
    const page = await ifOpen(run, "a page that you mentioned", describePage(context, pageId));
    const reader = context.runs.tools.find(
      ({ name }) => name === (page?.type === "FILE" ? "get_file" : "read_page"),
    );
    const read =
      page && reader && (await ifOpen(run, page.title, invoke(reader, context, { pageId, fileId: pageId })));
    if (!page || !reader || !read) continue;
    const result = resultOf(reader, read);
    if (result.text.length > room) continue;
    room -= result.text.length;
    texts.push(`[A page that the next message mentions, as ${reader.name} gives it]\n${result.text}`);
    shown.push(...(result.shown ?? []));
    images.push(...(await imageOf(context, page)));
    run.used(page);
  }
  const open =
    pageContext && (await ifOpen(run, "the page beside it", describePage(context, pageContext.pageId)));
  if (open) {
    const { id, title, type, path } = open;
    const about = JSON.stringify({ id, title, type, path, selection: pageContext.selection });
    texts.push(`[The page that ${question.sender.name} has open beside this chat]\n${about}`);
  }
  return texts.length > 0 ? [{ role: "user", text: texts.join("\n\n"), shown, images }] : [];
}
