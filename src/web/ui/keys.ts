/** How this platform writes a shortcut with its command key: "⌘K" or "Ctrl+K". */
export function withMod(key: string): string {
  return /Mac|iPhone|iPad/.test(navigator.platform) ? `⌘${key}` : `Ctrl+${key}`;
}
