import { lazyRouteComponent } from "@tanstack/react-router";
import { Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import { Button } from "../../ui/Button.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { restorePage } from "./changes.ts";

const TaskListView = lazyRouteComponent(() => import("../tasks/TaskListView.tsx"));
const ChatView = lazyRouteComponent(() => import("../chat/ChatView.tsx"));
const StudyView = lazyRouteComponent(() => import("../studies/StudyView.tsx"));
const DocumentView = lazyRouteComponent(() => import("../documents/DocumentView.tsx"));
const FolderView = lazyRouteComponent(() => import("../library/FolderView.tsx"));
const FileView = lazyRouteComponent(() => import("./FileView.tsx"));

/** Loads the views ahead of need: what is typed into a new page before its view has loaded is lost. */
export function preloadViews(): void {
  for (const view of [DocumentView, ChatView, TaskListView, FolderView]) void view.preload?.();
}

export function PageBody({ page, otherId }: { page: Page; otherId?: string }): ReactNode {
  if (page.trashedAt)
    return (
      <EmptyState
        icon={Trash2}
        title={`“${page.title}” is in the trash`}
        description={page.can.edit ? "Restore it to read or change it." : "An editor can restore it."}
      >
        {page.can.edit && (
          <Button icon={Undo2} onClick={() => restorePage(page)}>
            Restore
          </Button>
        )}
      </EmptyState>
    );
  if (page.type === "DOCUMENT") return <DocumentView page={page} />;
  if (page.type === "STUDY") return <StudyView page={page} />;
  if (page.type === "TASK_LIST") return <TaskListView page={page} />;
  if (page.type === "AI_CHAT") return <ChatView page={page} besidePageId={otherId} />;
  if (page.type === "FILE") return <FileView page={page} />;
  return <FolderView page={page} />;
}
