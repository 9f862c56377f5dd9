import type { BlockOf } from "../../../shared/blocks/types.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Context } from "../operation.ts";
import { type PageRow, requirePage } from "../pages/queries.ts";

/** Words a refusal as being about one field of a block. */
export const about =
  (field: string) =>
  (error: unknown): never => {
    throw error instanceof Refusal ? new Refusal(error.code, `${field}: ${error.message}`) : error;
  };

/** The file or page that a block on `pageId` shows, if the actor can open it. */
export async function requireTarget(
  context: Context,
  pageId: string,
  block: BlockOf<"media" | "embed">,
): Promise<PageRow> {
  if (block.type === "embed") {
    if (block.pageId === pageId) throw new Refusal("invalid", "pageId: A page cannot embed itself.");
    return requirePage(context, block.pageId, "viewer").catch(about("pageId"));
  }
  const file = await requirePage(context, block.fileId, "viewer").catch(about("fileId"));
  if (file.type === "FILE") return file;
  throw new Refusal("invalid", `fileId: That is a ${file.type}, not a file. An embed block shows a page.`);
}
