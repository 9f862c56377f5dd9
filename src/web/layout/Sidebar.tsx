import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import {
  ChevronsUpDown,
  CloudOff,
  House,
  LogOut,
  PanelLeftClose,
  Plus,
  Search,
  Settings,
  UserPlus,
  UserRound,
} from "lucide-react";
import type { ReactNode } from "react";
import { signOut } from "../features/account/session.ts";
import { useMe, useWorkspace } from "../features/account/useMe.ts";
import { drivesQuery } from "../features/drives/queries.ts";
import { showNewDrive } from "../features/pages/menus.tsx";
import { openSettings } from "../features/settings/sections.ts";
import { Tree } from "../features/tree/Tree.tsx";
import { Avatar } from "../ui/Avatar.tsx";
import { IconButton } from "../ui/Button.tsx";
import { withMod } from "../ui/keys.ts";
import { Loaded } from "../ui/Loaded.tsx";
import { Menu } from "../ui/Menu.tsx";
import { toastError } from "../ui/toast.tsx";
import { paletteOpen } from "./sidebarState.ts";

const ITEM =
  "flex h-7 w-full items-center gap-2 rounded-md px-2 hover:bg-hover aria-[current=page]:bg-hover aria-[current=page]:font-medium max-md:h-9 [&>svg]:text-muted";

export function Sidebar({ offline, onHide }: { offline: string | undefined; onHide: () => void }): ReactNode {
  const { user } = useMe();
  const workspace = useWorkspace();
  const drives = useQuery(drivesQuery);
  return (
    <nav aria-label="Workspace" className="flex h-full min-w-0 flex-col bg-sidebar">
      <div className="flex h-11 shrink-0 items-center gap-2 pr-2 pl-3.5">
        <img src="/icon.svg" alt="" className="size-5" />
        <span className="flex-1 truncate font-semibold">{workspace.name}</span>
        <IconButton icon={PanelLeftClose} label="Hide sidebar" shortcut={withMod("\\")} onClick={onHide} />
      </div>
      <div className="px-2">
        <button type="button" className={ITEM} onClick={() => paletteOpen.set(true)}>
          <Search aria-hidden /> Search
          <span aria-hidden className="ml-auto text-muted text-xs max-md:hidden">
            {withMod("K")}
          </span>
        </button>
        <Link to="/" className={ITEM}>
          <House aria-hidden /> Home
        </Link>
        <Link to="/settings" className={ITEM}>
          <Settings aria-hidden /> Settings
        </Link>
      </div>
      <div className="mt-3 flex items-center justify-between pr-2.5 pb-0.5 pl-4">
        <span className="font-medium text-muted text-xs">Drives</span>
        <IconButton icon={Plus} label="New drive" size="sm" onClick={showNewDrive} />
      </div>
      <Loaded query={drives}>{(items) => <Tree drives={items} />}</Loaded>
      <div className="border-t p-2">
        {offline && (
          <p
            role="status"
            className="mb-1 flex items-center gap-2 rounded-md bg-warning-soft px-2 py-1.5 text-warning text-xs"
          >
            <CloudOff aria-hidden className="shrink-0" /> {offline}
          </p>
        )}
        <Menu
          items={[
            { label: "Your account", icon: UserRound, onSelect: () => openSettings("account") },
            workspace.role === "admin" && {
              label: "Invite people",
              icon: UserPlus,
              onSelect: () => openSettings("members"),
            },
            "separator",
            { label: "Sign out", icon: LogOut, onSelect: () => signOut().catch(toastError) },
          ]}
        >
          <button type="button" aria-label={`Account: ${user.name}`} className={ITEM}>
            <Avatar author={user} size="sm" />
            <span className="flex-1 truncate text-left">{user.name}</span>
            <ChevronsUpDown aria-hidden className="size-3.5" />
          </button>
        </Menu>
      </div>
    </nav>
  );
}
