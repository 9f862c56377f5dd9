import { useMutation } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Sender } from "../../../shared/conversations.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { ErrorState, LoadingState } from "../../ui/states.tsx";
import { toastError } from "../../ui/toast.tsx";
import { useMe } from "../account/useMe.ts";
import { Composer } from "./Composer.tsx";
import { stopRun, TurnView } from "./TurnView.tsx";
import type { Conversation } from "./useConversation.ts";
import { useFollowing } from "./useFollowing.ts";

const COLUMN = "mx-auto w-full max-w-3xl px-4 @xl/chat:px-10";
const names = new Intl.ListFormat("en");

interface Props {
  conversation: Conversation;
  agent: Sender;
  /** Whether the reader may stop and undo. */
  canAct: boolean;
  composer: Omit<ComponentProps<typeof Composer>, "onSent" | "onStop">;
  /** Takes the composer's place, to say why nothing can be sent. */
  notice?: ReactNode;
  /** Shown while there are no turns. */
  empty: ReactNode;
}

function presence({ offline, typing }: Conversation, userId: string): string {
  if (offline) return "Reconnecting…";
  const others = typing.filter(({ id }) => id !== userId).map(({ name }) => name);
  if (others.length === 0) return "";
  return `${others.length > 3 ? "Several people" : names.format(others)} ${others.length > 1 ? "are" : "is"} typing…`;
}

/** A conversation's turns above its composer. It fills a flex column of any width. */
export function ConversationView({ conversation, agent, canAct, composer, notice, empty }: Props): ReactNode {
  const { list, error, reload, loadOlder } = conversation;
  const turns = list?.items ?? [];
  const { scroller, away, toEnd } = useFollowing(list?.thread, turns[0]?.runId);
  const older = useMutation({ mutationFn: loadOlder, onError: toastError });
  const running = turns.find(({ state }) => state === "running") ?? turns.find(({ confirm }) => confirm);
  const userId = useMe().user.id;

  const body = (): ReactNode => {
    if (error) return <ErrorState error={error} onRetry={reload} />;
    if (!list) return <LoadingState />;
    if (turns.length === 0) return empty;
    return (
      <div role="log" aria-label="Conversation" className="flex flex-col gap-6">
        {list.nextCursor && (
          <Button
            size="sm"
            className="self-center"
            busy={older.isPending}
            data-unfolds
            onClick={() => older.mutate()}
          >
            Show earlier messages
          </Button>
        )}
        {turns.map((turn) => (
          <TurnView
            key={turn.runId}
            turn={turn}
            agent={agent}
            canAct={canAct}
            onRetried={!notice && (turn === turns.at(-1) || turn.state === "failed") ? toEnd : undefined}
          />
        ))}
      </div>
    );
  };
  return (
    <div className="@container/chat flex min-h-0 flex-1 flex-col">
      <div ref={scroller} className="relative min-h-0 flex-1 overflow-y-auto [overflow-anchor:none]">
        <div className={`${COLUMN} flex min-h-full flex-col pt-5 pb-1`}>{body()}</div>
      </div>
      <div className={`${COLUMN} relative pb-4`}>
        {away && (
          <IconButton
            icon={ArrowDown}
            label="Go to the latest"
            variant="secondary"
            className="absolute -top-8 left-1/2 -translate-x-1/2 rounded-full! shadow-md"
            onClick={toEnd}
          />
        )}
        <p role="status" className="h-6 truncate px-1 text-muted text-xs leading-6">
          {presence(conversation, userId)}
        </p>
        {notice || (
          <Composer {...composer} onSent={toEnd} onStop={running && (() => stopRun(running.runId))} />
        )}
      </div>
    </div>
  );
}
