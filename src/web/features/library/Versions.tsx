import { useQuery } from "@tanstack/react-query";
import { Download, History } from "lucide-react";
import type { ReactNode } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import { fileUrl } from "../../../shared/links.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Badge } from "../../ui/Badge.tsx";
import { buttonClass, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { toast } from "../../ui/toast.tsx";
import { restoreVersion } from "./changes.ts";
import { formatSize } from "./format.ts";
import { libraryQuery } from "./queries.ts";

/** A file's versions, the current one first. */
export function Versions({ item }: { item: PageSummary }): ReactNode {
  const query = useQuery(
    libraryQuery(item.driveId, ["versions", item.id], () =>
      api("GET /api/pages/{pageId}/file-versions", { pageId: item.id, limit: LIMITS.listItems }),
    ),
  );
  const restore = async (number: number): Promise<void> => {
    if (await restoreVersion(item, number)) toast(`Restored version ${number}. The others are kept.`);
  };
  return (
    <Loaded query={query}>
      {({ items }) => (
        <ul aria-label="Versions" className="flex flex-col gap-2">
          {items.map(({ number, size, author, createdAt }, at) => (
            <li key={number} className="flex items-center gap-1 text-xs">
              <span className="min-w-0 flex-1">
                <span className="font-medium">Version {number}</span> {at === 0 && <Badge>Current</Badge>}
                <span className="block truncate pt-0.5 text-muted">
                  <RelativeTime at={createdAt} /> · {formatSize(size)}
                  {author && ` · ${author}`}
                </span>
              </span>
              {at > 0 && item.can.edit && (
                <IconButton
                  icon={History}
                  label={`Restore version ${number}`}
                  onClick={() => restore(number)}
                />
              )}
              <a
                href={`${fileUrl(item.id)}?version=${number}`}
                download={item.title}
                aria-label={`Download version ${number}`}
                className={buttonClass({ variant: "ghost", size: "sm" })}
              >
                <Download aria-hidden />
              </a>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
