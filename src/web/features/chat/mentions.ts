import type { PageRef } from "../../../shared/conversations.ts";
import { pageUrl } from "../../../shared/links.ts";

/** A mention reads `@Title` while it is typed, and is sent as a Markdown link to its page. */

/** A person's mention stays `@Name`, and their id goes beside the message. */
export type Mentioned = PageRef & { person?: boolean };

const QUERY_CHARS = 40;

/** The unfinished mention that ends at the caret. An `@` inside a word, as in an email address, is none. */
export function mentionAt(
  text: string,
  caret: number,
  made: PageRef[],
): { from: number; query: string } | undefined {
  const from = text.lastIndexOf("@", caret - 1);
  const query = text.slice(from + 1, caret);
  if (from < 0 || from >= caret || /\w/.test(text.charAt(from - 1))) return undefined;
  if (query.length > QUERY_CHARS || /^\s|\n/.test(query)) return undefined;
  return made.some(({ title }) => query.startsWith(`${title} `)) ? undefined : { from, query };
}

/** The page under a title that no other mentioned page has. */
export function labelled(page: Mentioned, made: PageRef[]): Mentioned {
  let title = page.title;
  for (let n = 2; made.some((other) => other.title === title && other.id !== page.id); n++)
    title = `${page.title} (${n})`;
  return { id: page.id, title, ...(page.person && { person: true }) };
}

export function withLinks(text: string, made: Mentioned[]): string {
  const longestFirst = made.toSorted((a, b) => b.title.length - a.title.length);
  let [linked, done] = ["", 0];
  for (const { index } of text.matchAll(/(?<!\w)@/g)) {
    const page = longestFirst.find(
      ({ title }) => text.startsWith(title, index + 1) && !/\w/.test(text.charAt(index + 1 + title.length)),
    );
    if (!page || page.person || index < done) continue;
    linked += `${text.slice(done, index)}[${page.title.replace(/[[\]\\]/g, "\\$&")}](${pageUrl(page.id)})`;
    done = index + 1 + page.title.length;
  }
  return linked + text.slice(done);
}

/** A sent message as runs of plain text and mentioned pages. */
export function splitMentions(content: string): (string | PageRef)[] {
  const pieces: (string | PageRef)[] = [];
  let done = 0;
  for (const { 0: whole, 1: title = "", 2: id = "", index } of content.matchAll(
    /\[((?:\\.|[^[\]\\\n]){1,300})\]\(\/p\/(\w+)\)/g,
  )) {
    pieces.push(content.slice(done, index), { id, title: title.replace(/\\(.)/g, "$1") });
    done = index + whole.length;
  }
  return [...pieces, content.slice(done)];
}
