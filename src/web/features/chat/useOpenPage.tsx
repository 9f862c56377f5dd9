import { useQuery } from "@tanstack/react-query";
import { Plus, TextSelect, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NewMessage } from "../../../shared/conversations.ts";
import { cx } from "../../ui/cx.ts";
import { Tooltip } from "../../ui/Tooltip.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";
import { isGone, pageQuery } from "../pages/queries.ts";
import { selectedText } from "../pages/selection.ts";

interface ChipProps {
  icon: ReactNode;
  label: string;
  /** What the agent is told: "that this page is open". */
  told: string;
  included: boolean;
  onToggle: () => void;
}

function Chip({ icon, label, told, included, onToggle }: ChipProps): ReactNode {
  const Icon = included ? X : Plus;
  return (
    <Tooltip
      label={included ? `The agent is told ${told}. Click to leave it out.` : `Tell the agent ${told}`}
    >
      <button
        type="button"
        aria-label={`Include ${label}`}
        aria-pressed={included}
        className={cx(
          "flex h-6 min-w-0 max-w-56 items-center gap-1 rounded-md border px-1.5 text-xs hover:bg-hover [&_svg]:size-3.5!",
          !included && "border-dashed text-muted",
        )}
        onClick={onToggle}
      >
        {icon}
        <span className="truncate">{label}</span>
        <Icon aria-hidden className="text-muted" />
      </button>
    </Tooltip>
  );
}

/** The page beside a chat and what is selected in it. Each goes along with a message unless its chip is taken off. */
export function useOpenPage(pageId: string | undefined): {
  pageContext: NewMessage["pageContext"];
  chips: ReactNode;
} {
  const { data: page, error } = useQuery({ ...pageQuery(pageId ?? ""), enabled: pageId !== undefined });
  const selected = selectedText.use();
  const [leftOutId, setLeftOutId] = useState<string>();
  const [leftOutText, setLeftOutText] = useState<string>();
  if (!page || page.trashedAt || isGone(error)) return { pageContext: undefined, chips: null };

  const included = page.id !== leftOutId;
  const text = included && selected?.pageId === page.id ? selected.text : undefined;
  const selection = text === leftOutText ? undefined : text;
  return {
    pageContext: included ? { pageId: page.id, selection } : undefined,
    chips: (
      <>
        <Chip
          icon={<PageIcon type={page.type} />}
          label={page.title}
          told="that this page is open"
          included={included}
          onToggle={() => setLeftOutId(included ? page.id : undefined)}
        />
        {text && (
          <Chip
            icon={<TextSelect aria-hidden className="text-muted" />}
            label="Selection"
            told="what you have selected"
            included={selection !== undefined}
            onToggle={() => setLeftOutText(selection)}
          />
        )}
      </>
    ),
  };
}
