import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/Button.tsx";
import { withMod } from "../ui/keys.ts";
import { usePhone } from "../ui/usePhone.ts";
import { drawerOpen, sidebarHidden, toggleSidebar } from "./sidebarState.ts";

interface Props {
  /** Says where the user is. */
  children?: ReactNode;
  actions?: ReactNode;
  /** In the right pane, which is not next to the sidebar. */
  secondary?: boolean;
}

export function HeaderBar({ children, actions, secondary }: Props): ReactNode {
  const phone = usePhone();
  const hidden = sidebarHidden.use();
  return (
    <header className="@container flex h-11 shrink-0 items-center gap-1 border-b px-2">
      {phone && <IconButton icon={PanelLeft} label="Show sidebar" onClick={() => drawerOpen.set(true)} />}
      {!phone && hidden && !secondary && (
        <IconButton icon={PanelLeft} label="Show sidebar" shortcut={withMod("\\")} onClick={toggleSidebar} />
      )}
      <div className="flex min-w-0 flex-1 items-center">{children}</div>
      {actions}
    </header>
  );
}

export function HeaderTitle({ children }: { children: ReactNode }): ReactNode {
  return <span className="truncate px-1.5 font-medium">{children}</span>;
}
