import { useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { Page } from "../../../../shared/pages.ts";
import { api } from "../../../api.ts";
import { confirm } from "../../../ui/confirm.tsx";
import { Dialog } from "../../../ui/Dialog.tsx";
import { Loaded } from "../../../ui/Loaded.tsx";
import { TAB } from "../../../ui/tab.ts";
import { toast } from "../../../ui/toast.tsx";
import { AgentForm, type Edits } from "./AgentForm.tsx";
import { AgentSees } from "./AgentSees.tsx";

interface Props {
  page: Page;
  /** The page that would go along with a message. */
  openPageId?: string;
  onClose: () => void;
}

export default function AgentPanel({ page, openPageId, onClose }: Props): ReactNode {
  const pageId = page.id;
  // Only what was touched is sent, so that two people can change different settings at once.
  const [edits, setEdits] = useState<Edits>({});
  const unsaved = Object.keys(edits).length > 0;
  const query = useQuery({
    queryKey: ["agent-config", pageId],
    queryFn: () =>
      Promise.all([api("GET /api/pages/{pageId}/agent-config", { pageId }), api("GET /api/agent-tools")]),
    gcTime: 0,
  });
  const save = async (): Promise<void> => {
    if (unsaved) {
      await api("PATCH /api/pages/{pageId}/agent-config", { pageId, ...edits });
      toast("Agent settings saved");
    }
    onClose();
  };
  const dismiss = async (): Promise<void> => {
    const question = {
      title: "Discard your changes?",
      description: "The agent's settings stay as they were.",
      action: "Discard",
    };
    if (!unsaved || (await confirm(question))) onClose();
  };
  return (
    <Dialog title={page.title} size="md" onClose={dismiss}>
      <Tabs.Root defaultValue="settings">
        <Tabs.List className="mb-4 flex gap-5 border-b">
          <Tabs.Trigger value="settings" className={TAB}>
            Settings
          </Tabs.Trigger>
          <Tabs.Trigger value="sees" className={TAB}>
            What this agent sees
          </Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="settings" tabIndex={-1} className="outline-none">
          <Loaded query={query}>
            {([saved, tools]) => (
              <AgentForm
                page={page}
                config={{ ...saved, ...edits }}
                tools={tools.items}
                onEdit={(more) => setEdits({ ...edits, ...more })}
                onSave={save}
                onCancel={onClose}
              />
            )}
          </Loaded>
        </Tabs.Content>
        <Tabs.Content value="sees" tabIndex={-1} className="outline-none">
          <AgentSees pageId={pageId} openPageId={openPageId} unsaved={unsaved} />
        </Tabs.Content>
      </Tabs.Root>
    </Dialog>
  );
}
