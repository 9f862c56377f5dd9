import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChartBar } from "lucide-react";
import type { ReactNode } from "react";
import type { FileKind } from "../../../shared/library.ts";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { FileLine } from "./FileLine.tsx";
import { formatCount, formatSize, KINDS } from "./format.ts";
import { filesQuery, libraryQuery } from "./queries.ts";

const LARGEST_SHOWN = 10;

/** What takes up a drive's room. */
export function Usage({ drive: { id: bucketId } }: { drive: Drive }): ReactNode {
  const usage = useQuery(
    libraryQuery(bucketId, ["usage"], () => api("GET /api/buckets/{bucketId}/usage", { bucketId })),
  );
  const largest = useQuery(filesQuery({ bucketId, sort: "largest", limit: LARGEST_SHOWN }));
  return (
    <Loaded query={usage}>
      {({ count, size, groups }) =>
        count === 0 ? (
          <EmptyState
            icon={ChartBar}
            title="No files yet"
            description="Their sizes will be added up here, by type."
          />
        ) : (
          <>
            <Section
              title={`${formatSize(size)} in ${formatCount(count, "file")}`}
              description="The files that you can open, without their old versions or the trash."
            >
              <ul aria-label="Usage by type" className="-mx-2">
                {groups
                  .toSorted((a, b) => b.size - a.size)
                  .map((group) => {
                    const { icon: Icon } = KINDS[group.key as FileKind] ?? KINDS.other;
                    return (
                      <li key={group.key}>
                        <Link
                          to="/d/$driveId"
                          params={{ driveId: bucketId }}
                          search={{ q: `kind:${group.key}` }}
                          className="flex h-10 items-center gap-3 rounded-md px-2 hover:bg-subtle"
                        >
                          <Icon aria-hidden className="text-muted" />
                          <span className="w-24 shrink-0 truncate font-medium md:w-32">{group.label}</span>
                          <span className="h-2 flex-1 rounded-full bg-hover">
                            <span
                              className="block h-full min-w-2 rounded-full bg-accent"
                              style={{ width: `${(100 * group.size) / (size || 1)}%` }}
                            />
                          </span>
                          <span className="w-20 text-right text-muted text-xs tabular-nums">
                            {formatCount(group.count, "file")}
                          </span>
                          <span className="w-16 text-right tabular-nums">{formatSize(group.size)}</span>
                        </Link>
                      </li>
                    );
                  })}
              </ul>
            </Section>
            <Section title="Largest files">
              <Loaded query={largest}>
                {({ items }) => (
                  <ul>
                    {items.map((item) => (
                      <FileLine key={item.id} item={item}>
                        <span className="shrink-0 tabular-nums">{formatSize(item.file?.size ?? 0)}</span>
                      </FileLine>
                    ))}
                  </ul>
                )}
              </Loaded>
            </Section>
          </>
        )
      }
    </Loaded>
  );
}
