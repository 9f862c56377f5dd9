import { deviceStore } from "../../offline/stored.ts";

export type Theme = "system" | "light" | "dark";

export const theme = deviceStore<Theme>("theme", "system");

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

export function setTheme(chosen: Theme): void {
  theme.set(chosen);
  applyTheme();
}
