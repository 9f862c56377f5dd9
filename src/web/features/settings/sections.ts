import { Gauge, KeyRound, Plug, ScrollText, Sparkles, UserRound, Users } from "lucide-react";
import { router } from "../../router.tsx";

export const SECTIONS = [
  { id: "account", label: "Account", icon: UserRound },
  { id: "members", label: "Members", icon: Users },
  { id: "models", label: "Models", icon: Sparkles },
  { id: "usage", label: "Usage", icon: Gauge },
  { id: "keys", label: "API keys", icon: KeyRound },
  { id: "mcp", label: "MCP", icon: Plug },
  { id: "audit", label: "Audit", icon: ScrollText },
] as const;

export type SectionId = (typeof SECTIONS)[number]["id"];

export function openSettings(section: SectionId): void {
  void router.navigate({ to: "/settings/$section", params: { section } });
}
