import type { Drive } from "../../../shared/pages.ts";

/** Who can open a drive, in a few words. */
export function audienceOf({ personal, role, everyoneRole }: Drive): string {
  if (personal) return "Private to you";
  if (!role) return "Pages shared with you";
  if (everyoneRole) return `Everyone in the workspace can ${everyoneRole === "editor" ? "edit" : "view"}`;
  return "Only its members";
}
