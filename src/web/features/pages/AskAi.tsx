import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Plus, Search, Sparkles } from "lucide-react";
import { lazy, type ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { toastError } from "../../ui/toast.tsx";
import { chatFor } from "./chats.ts";
import { openSplit } from "./navigation.tsx";

const ChatPicker = lazy(() => import("./ChatPicker.tsx"));

export function AskAi({ page, besideId }: { page: Page; besideId?: string }): ReactNode {
  const open = ({ id }: { id: string }): void => openSplit(page.id, id);
  const { mutate, isPending } = useMutation({
    mutationFn: (fresh: boolean) => chatFor(page, fresh),
    onError: toastError,
  });
  const ask = (fresh: boolean): void => mutate(fresh, { onSuccess: open });
  return (
    <div className="mx-1 flex gap-px">
      <Button
        variant={besideId ? "soft" : "primary"}
        size="sm"
        icon={Sparkles}
        busy={isPending}
        className="rounded-r-none"
        onClick={() => ask(false)}
      >
        <span className="@max-md:sr-only">Ask AI</span>
      </Button>
      <Menu
        align="end"
        items={[
          { label: "Start a new chat", icon: Plus, onSelect: () => ask(true) },
          {
            label: "Choose another chat…",
            icon: Search,
            onSelect: () => showDialog((close) => <ChatPicker near={page} onChoose={open} onClose={close} />),
          },
        ]}
      >
        <IconButton
          variant={besideId ? "soft" : "primary"}
          icon={ChevronDown}
          label="Choose a chat"
          className="w-6! rounded-l-none"
        />
      </Menu>
    </div>
  );
}
