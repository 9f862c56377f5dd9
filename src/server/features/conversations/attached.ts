import { linkedPageId } from "../../../shared/links.ts";
import type { Entry, Shown } from "../../agent/transcript.ts";
import { Refusal } from "../../platform/errors.ts";
import { type Context, invoke } from "../operation.ts";
import { describePage } from "../pages/describe.ts";
import { NeedsApproval } from "./guard.ts";
import type { Run } from "./run.ts";
import { resultOf } from "./tools.ts";

/** How much of the pages mentioned in a message goes with it. The agent can read the others. */
const MENTIONS = { pages: 10, chars: 70_000 };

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

/** The pages that the question mentions, and word of the page that is open beside the chat. */
export async function attachedPages(run: Run, context: Context): Promise<Entry[]> {
  const { question, pageContext } = run.record.request;
  const texts: string[] = [];
  const shown: Shown[] = [];
  const reader = context.runs.tools.find(({ name }) => name === "read_page");
  const links = [...question.content.matchAll(/\]\((\/[^\s()]{1,200})\)/g)];
  const mentioned = new Set(links.flatMap(([, url = ""]) => linkedPageId(url) ?? []));
  let room = MENTIONS.chars;
  for (const pageId of [...mentioned].slice(0, MENTIONS.pages)) {
    const page =
      reader && (await ifOpen(run, "a page that you mentioned", invoke(reader, context, { pageId })));
    const result = reader && page ? resultOf(reader, page) : undefined;
    if (!result || result.text.length > room) continue;
    room -= result.text.length;
    texts.push(`[A page that the next message mentions, as read_page gives it]\n${result.text}`);
    shown.push(...(result.shown ?? []));
    run.used(page);
  }
  const open =
    pageContext && (await ifOpen(run, "the page beside it", describePage(context, pageContext.pageId)));
  if (open) {
    const { id, title, type, path } = open;
    const about = JSON.stringify({ id, title, type, path, selection: pageContext.selection });
    texts.push(`[The page that ${question.sender.name} has open beside this chat]\n${about}`);
  }
  return texts.length > 0 ? [{ role: "user", text: texts.join("\n\n"), shown }] : [];
}
