import { deviceStore } from "../offline/stored.ts";
import { createStore } from "../ui/store.ts";

export const sidebarHidden = deviceStore("sidebar-hidden", false);
export const sidebarWidth = deviceStore("sidebar-width", 264);
export const drawerOpen = createStore(false);
export const paletteOpen = createStore(false);

export function toggleSidebar(): void {
  sidebarHidden.set(!sidebarHidden.get());
}
