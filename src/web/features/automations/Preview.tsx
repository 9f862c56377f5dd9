import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { FormError } from "../../ui/states.tsx";
import { useSettled } from "../../ui/useSettled.ts";
import { Chips } from "../library/Chips.tsx";
import { FileThumb } from "../library/FileTile.tsx";
import { folderOf, formatCount } from "../library/format.ts";
import { libraryQuery } from "../library/queries.ts";

/** What a search matches among the files that are there now. */
export function Preview({ bucketId, query }: { bucketId: string; query: string }): ReactNode {
  const settled = useSettled(query.trim(), 200);
  const { data, error } = useQuery({
    ...libraryQuery(bucketId, ["automation preview", settled], (signal) =>
      api("GET /api/buckets/{bucketId}/automations/preview", { bucketId, query: settled }, { signal }),
    ),
    placeholderData: keepPreviousData,
  });
  return (
    <section
      aria-label="Preview"
      className="flex h-38 shrink-0 flex-col gap-2 overflow-y-auto rounded-lg bg-subtle p-3"
    >
      <FormError error={error} />
      {data && !error && (
        <>
          <div className="flex flex-wrap items-center justify-between gap-2">
            <p role="status" className="text-muted text-xs">
              {data.total === 0
                ? "Nothing here matches yet."
                : `${formatCount(data.total, "file matches", "files match")} now. Only files that come later are acted on.`}
            </p>
            <Chips chips={data.chips} />
          </div>
          <ul className="flex flex-col gap-1.5">
            {data.items.map((item) => (
              <li key={item.id} className="flex items-center gap-2">
                <FileThumb item={item} className="size-7 rounded border" />
                <span className="truncate">{item.title}</span>
                <span className="min-w-0 flex-1 truncate text-muted text-xs">{folderOf(item)}</span>
              </li>
            ))}
          </ul>
        </>
      )}
    </section>
  );
}
