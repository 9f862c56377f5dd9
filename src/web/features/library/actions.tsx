import {
  Columns2,
  Download,
  Eye,
  FolderInput,
  Info,
  Link2,
  Pencil,
  Share2,
  SquareArrowOutUpRight,
  Tag,
  Trash2,
} from "lucide-react";
import type { LibraryItem } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { showDialog } from "../../ui/dialogs.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import type { MenuAction, MenuEntry } from "../../ui/Menu.tsx";
import { DestinationDialog } from "../pages/MoveDialog.tsx";
import { copyLink, showShare } from "../pages/menus.tsx";
import { mainPageId, openBeside, openPage } from "../pages/navigation.tsx";
import { refresh } from "../pages/refresh.ts";
import { moveItems, nameOf, trashItems } from "./changes.ts";
import { downloadItems } from "./download.ts";
import { extensionOf } from "./format.ts";
import { TagDialog } from "./TagDialog.tsx";

export function showRename({ id: pageId, driveId, title, type }: LibraryItem): void {
  const extension = type === "FILE" ? extensionOf(title) : "";
  showDialog((close) => (
    <FormDialog
      title="Rename"
      action="Rename"
      onClose={close}
      onSubmit={async (field) => {
        await api("PATCH /api/pages/{pageId}", { pageId, title: field("title") });
        refresh(driveId);
      }}
    >
      <Field label="Name">
        <Input
          name="title"
          required
          defaultValue={title}
          maxLength={LIMITS.titleChars}
          onFocus={({ target }) =>
            target.value === title &&
            target.setSelectionRange(0, extension ? title.lastIndexOf(".") : title.length)
          }
        />
      </Field>
    </FormDialog>
  ));
}

export const canEditAll = (items: LibraryItem[]): boolean =>
  items.length > 0 && items.every(({ can }) => can.edit);

/** What can be done with any number of items. `onLeave` is called when they leave the listing. */
export function bulkActions(items: LibraryItem[], onLeave: () => void): MenuAction[] {
  const files = items.filter(({ file }) => file);
  const editable = canEditAll(items);
  const actions: (MenuAction | false)[] = [
    canEditAll(files) && {
      label: "Tag…",
      icon: Tag,
      onSelect: () => showDialog((close) => <TagDialog files={files} onClose={close} />),
    },
    editable && {
      label: "Move to…",
      icon: FolderInput,
      onSelect: () =>
        showDialog((close) => (
          <DestinationDialog
            title={`Move ${nameOf(items)}`}
            pages={items}
            onClose={close}
            onMove={(to, name) => {
              onLeave();
              void moveItems(items, to, name);
            }}
          />
        )),
    },
    { label: "Download", icon: Download, onSelect: () => downloadItems(items) },
    editable && {
      label: "Move to trash",
      icon: Trash2,
      danger: true,
      onSelect: () => {
        onLeave();
        void trashItems(items);
      },
    },
  ];
  return actions.filter((action) => !!action);
}

export interface Screen {
  onLeave: () => void;
  onLook: () => void;
  onDetails: () => void;
}

export function itemsMenu(items: LibraryItem[], { onLeave, onLook, onDetails }: Screen): MenuEntry[] {
  const one = items.length === 1 ? items[0] : undefined;
  const bulk = bulkActions(items, onLeave);
  return [
    one && {
      label: "Open",
      icon: SquareArrowOutUpRight,
      shortcut: "Enter",
      onSelect: () => openPage(one.id),
    },
    one && !!mainPageId() && { label: "Open beside", icon: Columns2, onSelect: () => openBeside(one.id) },
    one?.file && { label: "Quick look", icon: Eye, shortcut: "Space", onSelect: onLook },
    { label: "Details", icon: Info, onSelect: onDetails },
    "separator",
    one?.can.edit && { label: "Rename…", icon: Pencil, shortcut: "F2", onSelect: () => showRename(one) },
    ...bulk.filter(({ danger }) => !danger),
    one && { label: "Share…", icon: Share2, onSelect: () => showShare(one) },
    one && { label: "Copy link", icon: Link2, onSelect: () => copyLink(one.id) },
    "separator",
    ...bulk.filter(({ danger }) => danger),
  ];
}
