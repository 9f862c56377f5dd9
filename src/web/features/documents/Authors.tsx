import type { Extension } from "@codemirror/state";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Author } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { authorLabel, authorship } from "../../editor/authorship.ts";
import type { Session } from "../../editor/sync/session.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { useMe } from "../account/useMe.ts";

const REFETCH_MS = 1500;

interface Shown {
  overlay: Extension | undefined;
  authors: Author[] | undefined;
  error: Error | null;
}

export function useAuthorship(pageId: string, session: Session, enabled: boolean): Shown {
  const { id, name } = useMe().user;
  const [behind, setBehind] = useState(false);
  const { data, error, refetch } = useQuery({
    queryKey: ["authorship", pageId],
    queryFn: () => api("GET /api/pages/{pageId}/authorship", { pageId }),
    enabled,
    gcTime: 0,
  });

  useEffect(() => {
    if (!behind) return;
    const timer = setTimeout(() => {
      setBehind(false);
      void refetch();
    }, REFETCH_MS);
    return () => clearTimeout(timer);
  }, [behind, refetch]);

  const overlay = useMemo(() => {
    if (!enabled || !data) return undefined;
    return authorship(session.text, data, { id, name, kind: "person", askedBy: null }, () => setBehind(true));
  }, [enabled, data, session, id, name]);
  return { overlay, authors: data?.authors, error };
}

export function AuthorLegend({ authors, error }: Shown): ReactNode {
  const note = authors ? "Nobody has written here yet." : error ? errorMessage(error) : "Loading authors…";
  return (
    <ul
      aria-label="Authors"
      className="flex max-h-24 flex-wrap gap-x-4 gap-y-1 overflow-y-auto border-b px-4 py-2 text-xs"
    >
      {authors?.map((author) => (
        <li key={author.id} className="flex items-center gap-1.5">
          <Avatar author={author} size="sm" />
          {authorLabel(author)}
        </li>
      ))}
      {!authors?.length && <li className="text-muted leading-5">{note}</li>}
    </ul>
  );
}
