import { Outlet, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { isOutage } from "../../shared/outages.ts";
import { meQuery } from "../features/account/useMe.ts";
import { preloadViews } from "../features/pages/PageBody.tsx";
import { refresh, refreshFiles, refreshPanel } from "../features/pages/refresh.ts";
import { Palette } from "../features/palette/Palette.tsx";
import { WithPanel } from "../features/panel/Panel.tsx";
import { Uploads } from "../features/uploads/Uploads.tsx";
import { queryClient } from "../queryClient.ts";
import { Modal, ModalTitle } from "../ui/Dialog.tsx";
import { Splitter } from "../ui/Splitter.tsx";
import { usePhone } from "../ui/usePhone.ts";
import { useEventStream } from "../useEventStream.ts";
import { Sidebar } from "./Sidebar.tsx";
import { drawerOpen, paletteOpen, sidebarHidden, sidebarWidth, toggleSidebar } from "./sidebarState.ts";

/** Keeps drives and pages current. Gives the reason while it cannot. */
function useLiveWorkspace(): string | undefined {
  const [offline, setOffline] = useState<string>();
  useEventStream("workspace", {
    url: () => "/api/events",
    events: ["tree", "files", "access", "conversations"],
    onEvent: ({ name, data }) => {
      if (name === "access") refresh();
      else if (name === "conversations") refreshPanel();
      else (name === "tree" ? refresh : refreshFiles)((data as { driveId: string }).driveId);
    },
    onOpen: () => {
      setOffline(undefined);
      refresh();
    },
    // A stream does not say why it ended. This tells a lost connection from an ended session.
    onError: () =>
      queryClient.fetchQuery({ ...meQuery, staleTime: 0 }).then(
        () => setOffline(undefined),
        (error) => setOffline(isOutage(error) ? error.message : "No connection. Trying again…"),
      ),
  });
  return offline;
}

function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.defaultPrevented) return;
  if (event.key.toLowerCase() === "k") paletteOpen.set(!paletteOpen.get());
  else if (event.key === "\\") toggleSidebar();
  else return;
  event.preventDefault();
}

const closeDrawer = (): void => drawerOpen.set(false);

export function Layout(): ReactNode {
  const offline = useLiveWorkspace();
  const router = useRouter();
  const phone = usePhone();
  const hidden = sidebarHidden.use();
  const width = sidebarWidth.use();
  const drawer = drawerOpen.use();
  const palette = paletteOpen.use();
  useEffect(() => router.subscribe("onBeforeLoad", closeDrawer), [router]);
  useEffect(() => {
    window.addEventListener("keydown", onShortcut);
    return () => window.removeEventListener("keydown", onShortcut);
  }, []);

  return (
    <div className="flex h-dvh overflow-hidden" onFocusCapture={preloadViews}>
      {!phone && !hidden && (
        <aside aria-label="Sidebar" className="flex shrink-0">
          <div style={{ width }}>
            <Sidebar offline={offline} onHide={toggleSidebar} />
          </div>
          <Splitter
            label="Resize sidebar"
            pane="left"
            value={width}
            min={200}
            max={440}
            onChange={sidebarWidth.set}
          />
        </aside>
      )}
      {phone && drawer && (
        <Modal
          onClose={closeDrawer}
          className="fixed inset-y-0 left-0 z-50 w-80 max-w-[85vw] shadow-lg outline-none motion-safe:animate-appear"
        >
          <ModalTitle className="sr-only">Sidebar</ModalTitle>
          <Sidebar offline={offline} onHide={closeDrawer} />
        </Modal>
      )}
      <WithPanel status={<Uploads />}>
        <Outlet />
      </WithPanel>
      {palette && <Palette onClose={() => paletteOpen.set(false)} />}
    </div>
  );
}
