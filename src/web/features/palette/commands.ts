import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { HardDrive, House, LogOut, Monitor, Moon, PanelLeft, Plus, Sun, UserPlus } from "lucide-react";
import { toggleSidebar } from "../../layout/sidebarState.ts";
import { router } from "../../router.tsx";
import { withMod } from "../../ui/keys.ts";
import type { MenuAction, MenuEntry } from "../../ui/Menu.tsx";
import { toastError } from "../../ui/toast.tsx";
import { signOut } from "../account/session.ts";
import { setTheme } from "../account/theme.ts";
import { useWorkspace } from "../account/useMe.ts";
import { drivesQuery } from "../drives/queries.ts";
import { driveMenu, newPageMenu, pageMenu, showNewDrive } from "../pages/menus.tsx";
import { openDrive } from "../pages/navigation.tsx";
import { inside, pageQuery, topOf } from "../pages/queries.ts";
import { showInvite } from "../settings/Invitations.tsx";
import { openSettings, SECTIONS } from "../settings/sections.ts";
import { uploadActions } from "../uploads/UploadButton.tsx";

/** Everything that can be done from where the user is. Of commands with one label, the first stands. */
export function useCommands(): MenuAction[] {
  const { pageId, driveId } = useParams({ strict: false });
  const workspace = useWorkspace();
  const { data } = useQuery({ ...pageQuery(pageId ?? ""), enabled: !!pageId });
  const page = data?.trashedAt ? undefined : data;
  const drives = useQuery(drivesQuery).data ?? [];
  const drive = drives.find(({ id }) => id === (page?.driveId ?? driveId));

  // New pages go in the open folder, else next to the open page, else at the top of a drive.
  const writable = drive?.can.edit ? drive : drives.find(({ personal }) => personal);
  const nearby = page?.can.edit && (page.type === "FOLDER" ? inside(page) : drive?.can.edit && page);
  const place = nearby || (writable && topOf(writable.id));

  const entries: MenuEntry[] = [
    ...(place ? [...newPageMenu(place), ...uploadActions(place)] : []),
    { label: "New drive", icon: Plus, onSelect: showNewDrive },
    ...(page ? pageMenu(page, { open: true }) : []),
    ...(drive ? driveMenu(drive) : []),
    workspace.role === "admin" && {
      label: "Invite someone",
      icon: UserPlus,
      onSelect: () => showInvite(workspace.id),
    },
    { label: "Go home", icon: House, onSelect: () => router.navigate({ to: "/" }) },
    ...drives.map(({ id, name }) => ({
      label: `Go to ${name}`,
      icon: HardDrive,
      onSelect: () => openDrive(id),
    })),
    ...SECTIONS.map(({ id, label, icon }) => ({
      label: `Settings: ${label}`,
      icon,
      onSelect: () => openSettings(id),
    })),
    { label: "Theme: light", icon: Sun, onSelect: () => setTheme("light") },
    { label: "Theme: dark", icon: Moon, onSelect: () => setTheme("dark") },
    { label: "Theme: same as the system", icon: Monitor, onSelect: () => setTheme("system") },
    { label: "Show or hide the sidebar", icon: PanelLeft, shortcut: withMod("\\"), onSelect: toggleSidebar },
    { label: "Sign out", icon: LogOut, onSelect: () => signOut().catch(toastError) },
  ];
  const commands = entries.filter((entry) => typeof entry === "object" && entry !== null);
  return commands.filter(({ label }, at) => commands.findIndex((other) => other.label === label) === at);
}
