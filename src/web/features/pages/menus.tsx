import {
  Columns2,
  Download,
  FolderInput,
  Link2,
  Pencil,
  Settings,
  Share2,
  Trash2,
  Upload,
} from "lucide-react";
import { lazy } from "react";
import { pageUrl } from "../../../shared/links.ts";
import type { Drive, PageSummary } from "../../../shared/pages.ts";
import { router } from "../../router.tsx";
import { copyText } from "../../ui/CopyField.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import type { MenuAction, MenuEntry } from "../../ui/Menu.tsx";
import { toast } from "../../ui/toast.tsx";
import { NewDriveDialog } from "../drives/NewDriveDialog.tsx";
import { downloadExport } from "../transfer/downloadExport.ts";
import { createPage, type NewPageType, trashPage } from "./changes.ts";
import { openBeside } from "./navigation.tsx";
import { PAGE_TYPES } from "./pageTypes.tsx";
import { inside, type Place, topOf } from "./queries.ts";

const MoveDialog = lazy(() => import("./MoveDialog.tsx"));
const ShareDialog = lazy(() => import("../sharing/ShareDialog.tsx"));
const DriveSettings = lazy(() => import("../drives/DriveSettings.tsx"));
const ImportDialog = lazy(() => import("../transfer/ImportDialog.tsx"));

const NEW_TYPES: NewPageType[] = ["DOCUMENT", "FOLDER", "AI_CHAT", "TASK_LIST", "STUDY"];

export const canHoldNew = (page: PageSummary): boolean => page.can.edit && page.type !== "FILE";

export function showShare(page: PageSummary): void {
  showDialog((close) => <ShareDialog page={page} onClose={close} />);
}

export function showDriveSettings(driveId: string): void {
  showDialog((close) => <DriveSettings driveId={driveId} onClose={close} />);
}

export function showLibrarySettings(driveId: string): void {
  showDialog((close) => <DriveSettings driveId={driveId} firstTab="Library" onClose={close} />);
}

export function showNewDrive(): void {
  showDialog((close) => <NewDriveDialog onClose={close} />);
}

export function copyLink(pageId: string): void {
  copyText(location.origin + pageUrl(pageId));
  toast("Link copied");
}

export function importAction({ driveId, parentId }: Place): MenuAction {
  return {
    label: "Import…",
    icon: Upload,
    onSelect: () =>
      showDialog((close) => <ImportDialog driveId={driveId} parentId={parentId} onClose={close} />),
  };
}

function exportAction(driveId: string, pageId?: string): MenuAction {
  return { label: "Export", icon: Download, onSelect: () => downloadExport(driveId, pageId) };
}

export function newPageMenu(place: Place): MenuAction[] {
  return NEW_TYPES.map((type) => ({
    label: `New ${PAGE_TYPES[type].label}`,
    icon: PAGE_TYPES[type].icon,
    onSelect: () => createPage(place, type),
  }));
}

/** What can be done with a page, wherever it is shown. `onRename` is for places that can rename it in place. */
export function pageMenu(
  page: PageSummary,
  options: { onRename?: () => void; open?: boolean } = {},
): MenuEntry[] {
  const { edit } = page.can;
  const { onRename, open } = options;
  return [
    ...(canHoldNew(page) ? newPageMenu(inside(page)) : []),
    "separator",
    !open && { label: "Open beside", icon: Columns2, onSelect: () => openBeside(page.id) },
    edit && onRename && { label: "Rename", icon: Pencil, shortcut: "F2", onSelect: onRename },
    edit && {
      label: "Move to…",
      icon: FolderInput,
      onSelect: () => showDialog((close) => <MoveDialog page={page} onClose={close} />),
    },
    { label: "Share…", icon: Share2, onSelect: () => showShare(page) },
    { label: "Copy link", icon: Link2, onSelect: () => copyLink(page.id) },
    "separator",
    canHoldNew(page) && importAction(inside(page)),
    page.type !== "FILE" && exportAction(page.driveId, page.id),
    "separator",
    edit && { label: "Move to trash", icon: Trash2, danger: true, onSelect: () => trashPage(page) },
  ];
}

export function driveMenu(drive: Drive): MenuEntry[] {
  const { id: driveId } = drive;
  return [
    ...(drive.can.edit ? newPageMenu(topOf(driveId)) : []),
    "separator",
    drive.can.edit && importAction(topOf(driveId)),
    exportAction(driveId),
    "separator",
    drive.role && { label: "Drive settings…", icon: Settings, onSelect: () => showDriveSettings(driveId) },
    {
      label: "Open trash",
      icon: Trash2,
      onSelect: () => router.navigate({ to: "/d/$driveId/trash", params: { driveId } }),
    },
  ];
}
