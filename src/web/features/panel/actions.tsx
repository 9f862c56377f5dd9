import { Pencil, Trash2 } from "lucide-react";
import { LIMITS } from "../../../shared/limits.ts";
import type { PanelChat } from "../../../shared/panel.ts";
import { confirm } from "../../ui/confirm.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import type { MenuEntry } from "../../ui/Menu.tsx";
import type { Dock } from "./dock.ts";

function showRename(dock: Dock, chat: PanelChat): void {
  showDialog((close) => (
    <FormDialog
      title="Rename conversation"
      action="Rename"
      onClose={close}
      onSubmit={async (field) => dock.update(chat, { title: field("title").trim() || chat.title })}
    >
      <Field label="Name">
        <Input
          name="title"
          defaultValue={chat.title}
          maxLength={LIMITS.titleChars}
          onFocus={({ target }) => target.select()}
        />
      </Field>
    </FormDialog>
  ));
}

async function askToDelete(dock: Dock, chat: PanelChat): Promise<void> {
  const description = "Its messages and images are deleted for good. Pages that it made or changed stay.";
  if (await confirm({ title: `Delete “${chat.title}”?`, description, action: "Delete", danger: true }))
    dock.delete(chat);
}

export const chatMenu = (dock: Dock, chat: PanelChat): MenuEntry[] => [
  { label: "Rename", icon: Pencil, onSelect: () => showRename(dock, chat) },
  { label: "Delete", icon: Trash2, danger: true, onSelect: () => askToDelete(dock, chat) },
];
