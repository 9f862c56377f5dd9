import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Overview, SessionSummary } from "../../../../shared/studies/monitor.ts";
import { api } from "../../../api.ts";
import { Button } from "../../../ui/Button.tsx";
import { cx } from "../../../ui/cx.ts";
import { Input, Select } from "../../../ui/Field.tsx";
import { Loaded } from "../../../ui/Loaded.tsx";
import { RelativeTime } from "../../../ui/RelativeTime.tsx";
import { useSettled } from "../../../ui/useSettled.ts";
import { liveKey } from "../useStudyEvents.ts";
import { Dot, Nothing, nameOf, OPENER, Panel, STATUSES, Status, TABLE, TestBadge } from "./parts.tsx";

const WIDE = "@max-xl:hidden";

interface Props {
  studyId: string;
  includeTest: boolean;
  enabled: boolean;
  onWatch: (ownerId: string) => void;
}

interface PagedProps<T> {
  /** Another key starts again from the newest. */
  queryKey: unknown[];
  enabled: boolean;
  load: (cursor: string | undefined) => Promise<{ items: T[]; nextCursor: string | null }>;
  head: ReactNode;
  children: (item: T) => ReactNode;
}

/** One page of a live list, so that a refresh costs the same however long the list is. */
function Paged<T extends { id: string }>({
  queryKey,
  enabled,
  load,
  head,
  children,
}: PagedProps<T>): ReactNode {
  const key = JSON.stringify(queryKey);
  const [trail, setTrail] = useState({ key, cursors: [] as string[] });
  const cursors = trail.key === key ? trail.cursors : [];
  const query = useQuery({
    queryKey: [...queryKey, cursors.at(-1)],
    queryFn: () => load(cursors.at(-1)),
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled,
  });
  const go = (next: string[]): void => {
    if (!query.isPlaceholderData) setTrail({ key, cursors: next });
  };
  return (
    <Loaded query={query}>
      {({ items, nextCursor }) => (
        <>
          {items.length === 0 ? (
            <Nothing>Nobody matches.</Nothing>
          ) : (
            <table className={TABLE}>
              <thead>
                <tr>{head}</tr>
              </thead>
              <tbody>
                {items.map((item) => (
                  <tr key={item.id}>{children(item)}</tr>
                ))}
              </tbody>
            </table>
          )}
          {(nextCursor || cursors.length > 0) && (
            <div className="flex justify-end gap-2 border-t p-2">
              <Button
                size="sm"
                icon={ChevronLeft}
                disabled={cursors.length === 0}
                onClick={() => go(cursors.slice(0, -1))}
              >
                Newer
              </Button>
              <Button
                size="sm"
                disabled={!nextCursor}
                onClick={() => nextCursor && go([...cursors, nextCursor])}
              >
                Older <ChevronRight aria-hidden />
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

export function Groups({ studyId, includeTest, enabled, onWatch }: Props): ReactNode {
  return (
    <Panel title="Groups">
      <Paged
        queryKey={liveKey(studyId, "groups", includeTest)}
        enabled={enabled}
        load={(cursor) =>
          api("GET /api/studies/{studyId}/groups", { studyId, includeTest, cursor, limit: 10 })
        }
        head={
          <>
            <th>Group</th>
            <th>Members</th>
            <th className={WIDE}>Pool</th>
            <th>Treatment</th>
            <th className={WIDE}>Matched</th>
          </>
        }
      >
        {({ id, members, poolId, treatment, matchedAt }) => (
          <>
            <td>
              <button type="button" className={OPENER} onClick={() => onWatch(id)}>
                Group {id.slice(0, 6)}
              </button>{" "}
              <TestBadge testRun={members[0]?.testRun} />
            </td>
            <td>
              <span className="flex flex-wrap gap-x-3">
                {[...new Set(members.map(({ status }) => status))].sort().map((status) => (
                  <span key={status} className="flex items-center gap-1.5">
                    <Dot status={status} /> {members.filter((each) => each.status === status).length} {status}
                  </span>
                ))}
              </span>
            </td>
            <td className={cx(WIDE, "wrap-anywhere")}>{poolId}</td>
            <td className="wrap-anywhere min-w-28">{treatment ?? "Mixed"}</td>
            <td className={cx(WIDE, "text-muted")}>
              <RelativeTime at={matchedAt} />
            </td>
          </>
        )}
      </Paged>
    </Panel>
  );
}

type SessionsProps = Props & Pick<Overview, "pages"> & { pageId: string; onPage: (pageId: string) => void };

export function Sessions({
  studyId,
  includeTest,
  enabled,
  onWatch,
  pages,
  pageId,
  onPage,
}: SessionsProps): ReactNode {
  const [status, setStatus] = useState<SessionSummary["status"]>();
  const [typed, setTyped] = useState("");
  const filter = { studyId, includeTest, pageId, status, prefix: useSettled(typed.trim(), 200) };
  const controls = (
    <>
      <div className="@xl:w-52 w-full">
        <Input
          type="search"
          aria-label="Find a participant"
          placeholder="Session id or Prolific id"
          maxLength={200}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </div>
      <Select
        aria-label="Page"
        className="max-w-40"
        value={pageId}
        onChange={({ target }) => onPage(target.value)}
      >
        <option value="">Any page</option>
        {pages.map((page) => (
          <option key={page.pageId}>{page.pageId}</option>
        ))}
      </Select>
      <Select
        aria-label="Status"
        value={status ?? ""}
        onChange={({ target }) => setStatus((target.value || undefined) as typeof status)}
      >
        <option value="">Any status</option>
        {Object.entries(STATUSES).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
    </>
  );
  return (
    <Panel title="Participants" controls={controls}>
      <Paged
        queryKey={liveKey(studyId, "sessions", filter)}
        enabled={enabled}
        load={(cursor) => api("GET /api/studies/{studyId}/sessions", { ...filter, cursor, limit: 25 })}
        head={
          <>
            <th>Participant</th>
            <th>Page</th>
            <th>Status</th>
            <th className={WIDE}>Tokens</th>
            <th className={WIDE}>Started</th>
          </>
        }
      >
        {(session) => (
          <>
            <td>
              <button
                type="button"
                className={cx(OPENER, "wrap-anywhere")}
                onClick={() => onWatch(session.id)}
              >
                {nameOf(session)}
              </button>{" "}
              <TestBadge testRun={session.testRun} />
            </td>
            <td className="wrap-anywhere min-w-24">{session.pageId}</td>
            <td>
              <Status status={session.status} />
            </td>
            <td className={WIDE}>{session.tokens.toLocaleString()}</td>
            <td className={cx(WIDE, "text-muted")}>
              <RelativeTime at={session.createdAt} />
            </td>
          </>
        )}
      </Paged>
    </Panel>
  );
}
