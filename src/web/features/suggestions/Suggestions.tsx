import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SuggestionKind, SuggestionTotal } from "../../../shared/hygiene.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { formatCount, formatSize } from "../library/format.ts";
import { applyAll } from "./actions.ts";
import { SUGGESTION_KINDS } from "./kinds.ts";
import { SuggestionCard } from "./SuggestionCard.tsx";

const STEP = 30;

interface TotalProps {
  total: SuggestionTotal;
  chosen: boolean;
  onToggle: () => void;
}

function Total({ total, chosen, onToggle }: TotalProps): ReactNode {
  const { label, icon: Icon, noun } = SUGGESTION_KINDS[total.kind];
  const applying = useMutation({ mutationFn: applyAll });
  return (
    <li className={cx("flex flex-col rounded-lg border", chosen && "border-accent")}>
      <button
        type="button"
        aria-pressed={chosen}
        className="flex-1 rounded-lg p-3 text-left hover:bg-hover"
        onClick={onToggle}
      >
        <span className="flex items-center gap-1.5 font-medium">
          <Icon aria-hidden className="text-muted" /> {label}
        </span>
        <span className="mt-0.5 block text-muted text-xs">
          {total.more && "The first "}
          {formatCount(total.count, ...noun)}
          {total.saves > 0 && ` · ${formatSize(total.saves)}`}
        </span>
      </button>
      <Button
        variant="soft"
        size="sm"
        className="mx-3 mt-1 mb-3 self-start"
        aria-label={`Trash all ${label.toLowerCase()}`}
        busy={applying.isPending}
        onClick={() => applying.mutate(total)}
      >
        Trash all
      </Button>
    </li>
  );
}

/** It is not refreshed live: nothing may slide under a pointer that is about to trash something else. */
export default function Suggestions({ drive }: { drive: Drive }): ReactNode {
  const [{ kind, limit }, setView] = useState<{ kind?: SuggestionKind; limit: number }>({ limit: STEP });
  const query = useQuery({
    queryKey: ["suggestions", drive.id, kind, limit],
    queryFn: ({ signal }) =>
      api("GET /api/buckets/{bucketId}/suggestions", { bucketId: drive.id, kind, limit }, { signal }),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  if (kind && query.data?.totals.every((total) => total.kind !== kind)) setView({ limit: STEP });
  return (
    <Loaded query={query}>
      {({ items, totals, nextCursor }) =>
        totals.length === 0 ? (
          <EmptyState
            icon={Sparkles}
            title="Nothing to tidy"
            description={`Duplicates, similar files, large old files and empty folders show up here${drive.can.edit ? "" : " for people who can edit them"}.`}
          />
        ) : (
          <section aria-label="Suggestions" className="@container flex flex-col gap-4">
            <p className="text-muted">
              Nothing that a page links to is suggested. What goes can be restored from the trash, and frees
              its space once it is deleted there.
            </p>
            <ul aria-label="Kinds" className="grid @2xl:grid-cols-4 grid-cols-2 gap-2">
              {totals.map((total) => (
                <Total
                  key={total.kind}
                  total={total}
                  chosen={total.kind === kind}
                  onToggle={() =>
                    setView({ kind: total.kind === kind ? undefined : total.kind, limit: STEP })
                  }
                />
              ))}
            </ul>
            <ul className="flex flex-col gap-2">
              {items.map((suggestion) => (
                <SuggestionCard key={suggestion.id} suggestion={suggestion} />
              ))}
            </ul>
            {nextCursor && limit + STEP <= LIMITS.listItems && (
              <Button
                className="self-center"
                busy={query.isFetching}
                onClick={() => setView({ kind, limit: limit + STEP })}
              >
                Show more
              </Button>
            )}
          </section>
        )
      }
    </Loaded>
  );
}
