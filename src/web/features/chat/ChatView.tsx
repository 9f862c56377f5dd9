import { useMutation, useQuery } from "@tanstack/react-query";
import { Eye, History, SlidersHorizontal, SquarePen } from "lucide-react";
import { lazy, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { Sender } from "../../../shared/conversations.ts";
import type { Page } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { toastError } from "../../ui/toast.tsx";
import { modelStatusQuery } from "../models/queries.ts";
import { PageActions } from "../pages/PageActions.tsx";
import { ConversationView } from "./ConversationView.tsx";
import { startWith } from "./draft.ts";
import { NoModel, Notice } from "./notices.tsx";
import { pageConversation } from "./source.ts";
import { Threads } from "./Threads.tsx";
import { useConversation } from "./useConversation.ts";
import { useOpenPage } from "./useOpenPage.tsx";
import { Welcome } from "./Welcome.tsx";

const AgentPanel = lazy(() => import("./settings/AgentPanel.tsx"));

/** An AI_CHAT page. `besidePageId` is the page that is open in the other pane. */
export default function ChatView({ page, besidePageId }: { page: Page; besidePageId?: string }): ReactNode {
  const { id: pageId, title, can } = page;
  const source = useMemo(() => pageConversation(pageId), [pageId]);
  const agent = useMemo((): Sender => ({ id: pageId, name: title, kind: "agent" }), [pageId, title]);
  const [thread, setThread] = useState<number>();
  const conversation = useConversation(source, thread);
  const { list } = conversation;
  const models = useQuery(modelStatusQuery).data;
  const field = useRef<HTMLTextAreaElement>(null);
  const { pageContext, chips } = useOpenPage(besidePageId);

  useEffect(() => {
    const elsewhere = document.activeElement?.closest("input, textarea, [contenteditable], [role=tree]");
    if (elsewhere || !field.current || !matchMedia("(pointer: fine)").matches) return;
    field.current.focus();
    field.current.selectionStart = field.current.value.length;
  }, []);

  const start = (text?: string): void => startWith(source.key, field.current, text);
  const fresh = useMutation({
    mutationFn: () => api("POST /api/pages/{pageId}/threads", { pageId }),
    onSuccess: () => {
      setThread(undefined);
      start();
    },
    onError: toastError,
  });

  const earlier = list !== undefined && thread !== undefined && list.thread !== list.currentThread;
  let notice: ReactNode;
  if (earlier)
    notice = (
      <Notice
        icon={History}
        action={<Button onClick={() => setThread(undefined)}>Go to the current thread</Button>}
      >
        This is an earlier thread.
      </Notice>
    );
  else if (!can.edit)
    notice = <Notice icon={Eye}>You can read this conversation, but not send messages.</Notice>;
  else if (models?.providers.every(({ connected }) => !connected))
    notice = <NoModel canConnect={models.can.manage} />;

  return (
    <>
      <PageActions>
        {list && list.currentThread > 1 && (
          <Threads
            pageId={pageId}
            shown={list.thread}
            onShow={(shown) => setThread(shown === list.currentThread ? undefined : shown)}
          />
        )}
        {can.edit && (
          <IconButton
            icon={SquarePen}
            label="New thread"
            disabled={!list?.items.length || fresh.isPending}
            onClick={() => fresh.mutate()}
          />
        )}
        <IconButton
          icon={SlidersHorizontal}
          label="Agent settings"
          onClick={() =>
            showDialog((close) => <AgentPanel page={page} openPageId={pageContext?.pageId} onClose={close} />)
          }
        />
      </PageActions>
      <ConversationView
        conversation={conversation}
        agent={agent}
        canAct={can.edit}
        notice={notice}
        empty={
          <Welcome page={page} split={besidePageId !== undefined} onStart={notice ? undefined : start} />
        }
        composer={{
          source,
          field,
          placeholder: "Ask anything, or @ a page",
          context: { pageContext },
          chips,
        }}
      />
    </>
  );
}
