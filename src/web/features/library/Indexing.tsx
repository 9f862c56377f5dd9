import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CircleAlert, RotateCw, ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import type { EmbeddingProgress } from "../../../shared/file-details.ts";
import type { Drive } from "../../../shared/pages.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { showLibrarySettings } from "../pages/menus.tsx";
import { retryIndexing } from "./changes.ts";
import { FileLine } from "./FileLine.tsx";
import { formatCount } from "./format.ts";
import { indexingQuery } from "./queries.ts";

/** A word on indexing while it is under way or has failed, which leads to the rest. */
export function IndexingStatus({ driveId }: { driveId: string }): ReactNode {
  const { waiting = 0, failed = 0 } = useQuery(indexingQuery(driveId)).data ?? {};
  if (waiting + failed === 0) return null;
  return (
    <Link
      to="/d/$driveId"
      params={{ driveId }}
      search={{ tab: "indexing" }}
      className="ml-auto flex h-6 shrink-0 items-center gap-1.5 rounded text-muted text-xs tabular-nums hover:text-ink"
    >
      {waiting > 0 ? (
        <Spinner className="size-3" />
      ) : (
        <CircleAlert aria-hidden className="size-3 text-warning" />
      )}
      {waiting > 0
        ? `Indexing ${formatCount(waiting, "file")}`
        : `${formatCount(failed, "file")} not indexed`}
    </Link>
  );
}

function Embedding({ drive, progress }: { drive: Drive; progress: EmbeddingProgress }): ReactNode {
  const { waiting, done, failed, error } = progress;
  const counts = `${done.toLocaleString()} of ${(waiting + done + failed).toLocaleString()} files and documents are ready.`;
  return (
    <Section
      title="Search by meaning"
      description={progress.model ? counts : "Search goes by words for now."}
      action={
        error &&
        progress.model &&
        drive.can.edit && (
          <Button icon={RotateCw} onClick={() => retryIndexing(drive.id)}>
            Try again
          </Button>
        )
      }
    >
      {error && <p className="text-sm text-warning">{error}</p>}
    </Section>
  );
}

/** How far a drive's indexing has come, and the files that it failed on. */
export function Indexing({ drive }: { drive: Drive }): ReactNode {
  return (
    <Loaded query={useQuery(indexingQuery(drive.id))}>
      {({ total, waiting, done, failed, failures, embedding }) =>
        total === 0 && !embedding ? (
          <EmptyState
            icon={ScanSearch}
            title="No files yet"
            description="Each file that arrives is read, so that search finds it by what is in it."
          />
        ) : (
          <>
            <Section
              title={`${done.toLocaleString()} of ${formatCount(total, "file")} indexed`}
              description={
                drive.intelligence
                  ? "Search finds them by name, text and tags. Intelligence is on, so models also describe and index them."
                  : "Search finds them by name, text and tags. With intelligence on, it also knows what pictures show."
              }
              action={
                drive.can.manage && <Button onClick={() => showLibrarySettings(drive.id)}>Settings</Button>
              }
            >
              <div
                role="progressbar"
                aria-label="Indexing"
                aria-valuemax={total}
                aria-valuenow={total - waiting}
                className="flex h-2 overflow-hidden rounded-full bg-hover"
              >
                <span
                  className="bg-accent transition-[width]"
                  style={{ width: `${(100 * done) / total}%` }}
                />
                <span className="bg-warning" style={{ width: `${(100 * failed) / total}%` }} />
              </div>
              <p className="mt-2 text-muted text-xs tabular-nums">
                {waiting.toLocaleString()} waiting · {failed.toLocaleString()} failed
              </p>
            </Section>
            {embedding && <Embedding drive={drive} progress={embedding} />}
            {failures.length > 0 && (
              <Section
                title="Not indexed"
                description={`These are stored whole, and found by name.${failed > failures.length ? ` The first ${failures.length} are listed.` : ""}`}
                action={
                  drive.can.edit && (
                    <Button icon={RotateCw} onClick={() => retryIndexing(drive.id)}>
                      Retry all
                    </Button>
                  )
                }
              >
                <ul>
                  {failures.map((item) => (
                    <FileLine key={item.id} item={item} note={item.file?.error}>
                      {item.file?.state === "waiting" && <Badge>Trying again</Badge>}
                      {item.can.edit && (
                        <Button
                          size="sm"
                          aria-label={`Retry ${item.title}`}
                          onClick={() => retryIndexing(drive.id, [item.id])}
                        >
                          Retry
                        </Button>
                      )}
                    </FileLine>
                  ))}
                </ul>
              </Section>
            )}
          </>
        )
      }
    </Loaded>
  );
}
