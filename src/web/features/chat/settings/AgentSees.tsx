import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentView } from "../../../../shared/agents.ts";
import { api } from "../../../api.ts";
import { Loaded } from "../../../ui/Loaded.tsx";
import { CopyButton } from "../CopyButton.tsx";
import { draftOf } from "../draft.ts";
import { withLinks } from "../mentions.ts";

/** The question travels in the request's address. */
const QUESTION_CHARS = 1000;

const SPEAKERS: Record<AgentView["messages"][number]["role"], string> = {
  system: "Instructions",
  user: "Message",
  assistant: "Agent",
  tool: "Tool result",
};

function Fold({
  label,
  preview,
  open,
  children,
}: {
  label: string;
  preview: string;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <details open={open} className="group">
      <summary className="flex cursor-pointer items-center gap-2 px-3 py-2 -outline-offset-2 hover:bg-hover">
        <ChevronRight aria-hidden className="text-muted group-open:rotate-90" />
        <span className="shrink-0 font-medium">{label}</span>
        <span className="truncate text-muted group-open:hidden">{preview.slice(0, 120)}</span>
      </summary>
      <div className="wrap-anywhere whitespace-pre-wrap border-t bg-subtle px-3 py-2 font-mono text-xs leading-relaxed">
        {children}
      </div>
    </details>
  );
}

interface Props {
  pageId: string;
  openPageId?: string;
  unsaved: boolean;
}

/** The request that the model would get if the reader sent their draft now. */
export function AgentSees({ pageId, openPageId, unsaved }: Props): ReactNode {
  const { text, mentions } = draftOf(pageId).use();
  const question = withLinks(text, mentions).trim().slice(0, QUESTION_CHARS).toWellFormed() || undefined;
  const query = useQuery({
    queryKey: ["agent-view", pageId, question, openPageId],
    queryFn: () => api("GET /api/pages/{pageId}/agent-view", { pageId, question, openPageId }),
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(view) => (
        <div className="flex flex-col gap-3">
          <div className="flex items-start justify-between gap-3">
            <p className="wrap-anywhere text-muted">
              What {view.model ?? "a model"} would be sent if you {question ? "sent your draft" : "asked"}{" "}
              now: about {view.estimatedTokens.toLocaleString("en")} tokens.
              {unsaved && " Your unsaved changes are not in it."}
            </p>
            <CopyButton
              label="Copy it all, with the tools' schemas"
              text={() => JSON.stringify(view, null, 2)}
            />
          </div>
          <div className="divide-y overflow-hidden rounded-lg border">
            {view.messages.map(({ role, text: said }, index) => (
              <Fold key={index} label={SPEAKERS[role]} preview={said} open={role === "system" && index === 0}>
                {said}
              </Fold>
            ))}
            <Fold
              label={`${view.tools.length} ${view.tools.length === 1 ? "tool" : "tools"}`}
              preview={view.tools.map(({ name }) => name).join(", ")}
            >
              {view.tools.map(({ name, description }) => `${name}\n${description}`).join("\n\n")}
            </Fold>
          </div>
        </div>
      )}
    </Loaded>
  );
}
