import { CornerDownRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import { Avatar } from "../../ui/Avatar.tsx";
import { Button } from "../../ui/Button.tsx";
import { PageTitle } from "../pages/PageTitle.tsx";

const ABOUT_A_PAGE = [
  "Summarize this page",
  "Fix the spelling and grammar",
  "What is unclear or missing here?",
];
const ABOUT_A_PLACE = [
  "What are the pages here about?",
  "List the open questions in these pages",
  "Draft an overview page",
];

export function Starters({
  texts,
  onStart,
}: {
  texts: string[];
  onStart: (text: string) => void;
}): ReactNode {
  return (
    <div className="-ml-3 flex flex-col items-start">
      {texts.map((text) => (
        <Button
          key={text}
          variant="ghost"
          icon={CornerDownRight}
          className="font-normal!"
          onClick={() => onStart(text)}
        >
          {text}
        </Button>
      ))}
    </div>
  );
}

interface Props {
  page: Page;
  /** Whether another page is open beside the chat. */
  split: boolean;
  /** Puts text in the composer, and goes there. Absent when nothing can be sent. */
  onStart?: (text?: string) => void;
}

/** What a thread shows before its first message. */
export function Welcome({ page, split, onStart }: Props): ReactNode {
  const folder = page.ancestors.at(-1)?.title;
  return (
    <div className="my-auto flex flex-col gap-3 py-6">
      <Avatar author={{ id: page.id, name: page.title, kind: "agent" }} size="lg" />
      {split ? (
        <h2 className="wrap-anywhere font-semibold text-lg">{page.title}</h2>
      ) : (
        <PageTitle page={page} onEnter={onStart} />
      )}
      <p className="wrap-anywhere max-w-lg text-muted leading-relaxed">
        This agent knows the pages in {folder ? `“${folder}”` : "this drive"}. You can review and undo what it
        changes. Everyone who can open this chat sees the conversation.
      </p>
      {onStart && <Starters texts={split ? ABOUT_A_PAGE : ABOUT_A_PLACE} onStart={onStart} />}
    </div>
  );
}
