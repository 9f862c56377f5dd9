import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import type { Compiled } from "../../../shared/studies/compile.ts";
import { decodeFile } from "../../../shared/studies/format/decode.ts";
import { checkHtmlSize, HTML_SUFFIX, notAttached } from "../../../shared/studies/format/html-files.ts";
import { problemLine } from "../../../shared/studies/format/problems.ts";
import type { Study } from "../../../shared/studies/study.ts";
import { visible } from "../../access/rights.ts";
import { inBatches } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { currentVersion } from "../files/store.ts";
import type { Context } from "../operation.ts";
import { mayRead } from "../pages/text.ts";

const SHOWN = 20;

/** The ids of the HTML files below a study's page, by path. Of two with one path, the older counts. */
export async function htmlFiles({ db, actor, turn }: Context, studyId: string): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (let level = new Map([[studyId, ""]]); level.size > 0; ) {
    const below = new Map<string, string>();
    for (const parentIds of inBatches([...level.keys()])) {
      const pages = await db
        .selectFrom("pages")
        .select(["id", "parentId", "scopeId", "title", "type"])
        .where("parentId", "in", parentIds)
        .where("trashedAt", "is", null)
        .where(visible(actor.rights))
        .orderBy("createdAt")
        .orderBy("id")
        .execute();
      turn?.read(pages.map(({ scopeId }) => scopeId));
      for (const { id, parentId, title, type } of pages) {
        const path = level.get(parentId ?? "") + title;
        if (type !== "FILE") below.set(id, `${path}/`);
        else if (HTML_SUFFIX.test(path) && !files.has(path)) files.set(path, id);
      }
    }
    level = below;
  }
  return files;
}

interface Sources {
  /** The study whose page holds its HTML files. */
  studyId?: string | undefined;
  /** HTML by path, which wins over those. */
  files?: Record<string, string> | undefined;
}

/** Compiles a study's text with its HTML files, and gives the paths that it uses. Never call it in a transaction. */
export async function compileSource(
  context: Context,
  source: string,
  { studyId, files = {} }: Sources,
): Promise<Compiled & { used: string[] }> {
  const { compileStudy } = await import("../../../shared/studies/compile.ts");
  const readers = new Map<string, () => string>();
  const first = compileStudy(source, {
    readHtml(path) {
      readers.set(path, () => {
        if (Object.hasOwn(files, path)) return files[path] ?? "";
        throw notAttached(path);
      });
      return "";
    },
  });
  if (readers.size === 0) return { ...first, used: [] };

  let total = 0;
  for (const [path, pageId] of studyId ? await htmlFiles(context, studyId) : []) {
    if (!readers.has(path) || Object.hasOwn(files, path)) continue;
    const { size, blobKey } = await currentVersion(context.db, pageId);
    const fits = size <= LIMITS.studyFile.htmlBytes;
    total += fits ? size : 0;
    if (total > LIMITS.studyFile.expandedChars)
      throw new Refusal("too_large", "This study's HTML is too large.");
    const bytes = fits ? await buffer(context.blobs.read(blobKey)) : new Uint8Array();
    readers.set(path, () => {
      checkHtmlSize(path, size);
      return decodeFile(bytes, path);
    });
  }
  const compiled = compileStudy(source, { readHtml: (path) => readers.get(path)?.() ?? "" });
  return { ...compiled, used: [...readers.keys()] };
}

/** The study, or a refusal that lists its errors. */
export function requireCompiled(context: Context, { study, problems }: Compiled): Study {
  if (study) return study;
  if (!mayRead(context)) throw new Refusal("invalid", "The study has errors.");
  const errors = problems.filter(({ severity }) => severity === "error").slice(0, SHOWN);
  throw new Refusal("invalid", `The study has errors. ${errors.map(problemLine).join(" ")}`, { problems });
}

export const Problems = z
  .array(z.string())
  .optional()
  .describe("For a STUDY, what lint finds in it now. One with an error cannot be published.");

/** What lint says of a STUDY page's present text, for whoever has just read or written it. */
export async function problemsOf(
  context: Context,
  page: { id: string; type: string },
): Promise<{ problems?: string[] }> {
  if (page.type !== "STUDY" || !mayRead(context)) return {};
  const { text } = await context.documents.read(page.id);
  const { problems } = await compileSource(context, text, { studyId: page.id });
  const errorsFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return { problems: errorsFirst.slice(0, SHOWN).map(problemLine) };
}
