import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { cx } from "../../ui/cx.ts";
import { Tooltip } from "../../ui/Tooltip.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";

interface Props {
  page: PageSummary;
  included: boolean;
  onToggle: () => void;
}

/** The page in the other pane, which goes along with a message unless it is taken off. */
export function OpenPageChip({ page, included, onToggle }: Props): ReactNode {
  const Icon = included ? X : Plus;
  return (
    <Tooltip
      label={
        included
          ? "The agent is told that this page is open. Click to leave it out."
          : "Tell the agent that this page is open"
      }
    >
      <button
        type="button"
        aria-label={`Include ${page.title}`}
        aria-pressed={included}
        className={cx(
          "flex h-6 min-w-0 max-w-56 items-center gap-1 rounded-md border px-1.5 text-xs hover:bg-hover [&_svg]:size-3.5!",
          !included && "border-dashed text-muted",
        )}
        onClick={onToggle}
      >
        <PageIcon type={page.type} />
        <span className="truncate">{page.title}</span>
        <Icon aria-hidden className="text-muted" />
      </button>
    </Tooltip>
  );
}
