import { useMutation } from "@tanstack/react-query";
import { FilePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Strip } from "../../../shared/conversations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Button } from "../../ui/Button.tsx";
import { toast, toastError } from "../../ui/toast.tsx";
import { drivesQuery } from "../drives/queries.ts";
import { FileTile } from "../library/FileTile.tsx";
import { openPage } from "../pages/navigation.tsx";

const FIRST = 8;
const count = new Intl.NumberFormat("en");

/** Makes a document in Your Pages that keeps running the strip's search, and gives its id. */
async function saveAsPage({ query, bucketId, parentId, sort }: Strip): Promise<string> {
  const [{ newBlockId, writeBlock }, drives, folder] = await Promise.all([
    import("../../../shared/blocks/read.ts"),
    queryClient.fetchQuery(drivesQuery),
    parentId && parentId !== "top" ? api("GET /api/pages/{pageId}", { pageId: parentId }) : undefined,
  ]);
  const home = drives.find(({ personal }) => personal);
  if (!home) throw new Error("You have no Your Pages to save it in.");
  const words = [query.trim(), folder && `in:"${folder.title}"`].filter(Boolean).join(" ");
  const name = query.trim() || folder?.title || "All files";
  const title = name
    .replace(/^./, (first) => first.toUpperCase())
    .slice(0, LIMITS.titleChars)
    .toWellFormed();
  const content = `${writeBlock({ id: newBlockId(), type: "query", query: words, bucketId, sort })}\n`;
  return (await api("POST /api/pages", { driveId: home.id, title, content })).id;
}

/** The files that a search found, in a row that scrolls, or unfolded. */
export function FileStrip({ strip }: { strip: Strip }): ReactNode {
  const { files, total, query } = strip;
  const [all, setAll] = useState(false);
  const save = useMutation({
    mutationFn: () => saveAsPage(strip),
    onSuccess(pageId) {
      toast("Saved in Your Pages");
      openPage(pageId);
    },
    onError: toastError,
  });
  const found = total === 0 ? "No results" : `${count.format(total)} ${total === 1 ? "result" : "results"}`;
  return (
    <section aria-label={query ? `Results for ${query}` : "Results"} className="my-1.5 rounded-lg border">
      {files.length > 0 && (
        <ul
          className={`grid border-b p-1 text-[13px] ${all ? "grid-cols-[repeat(auto-fill,minmax(6rem,1fr))]" : "relative auto-cols-[7rem] grid-flow-col overflow-x-auto"}`}
        >
          {(all ? files : files.slice(0, FIRST)).map((item) => (
            <li key={item.id} className="min-w-0 *:-outline-offset-2">
              <FileTile item={item} />
            </li>
          ))}
        </ul>
      )}
      <div className="flex h-9 items-center gap-0.5 pr-1 pl-2.5 text-[13px]">
        <span className="flex-1 truncate text-muted">
          {all && total > files.length && `${files.length} of `}
          {found}
        </span>
        {files.length > FIRST && (
          <Button variant="ghost" size="sm" data-unfolds onClick={() => setAll(!all)}>
            {all ? "Fewer" : "More"}
          </Button>
        )}
        <Button variant="ghost" size="sm" icon={FilePlus} busy={save.isPending} onClick={() => save.mutate()}>
          Save as page
        </Button>
      </div>
    </section>
  );
}
