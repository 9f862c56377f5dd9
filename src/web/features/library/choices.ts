import type { LibraryItem, LibrarySort } from "../../../shared/library.ts";
import { deviceStore, memberStore } from "../../offline/stored.ts";
import type { Place } from "../pages/queries.ts";
import type { View } from "./layout.ts";

const PLACES_REMEMBERED = 300;

export const SORTS: Record<LibrarySort, string> = {
  relevance: "Best match",
  name: "Name",
  newest: "Newest first",
  oldest: "Oldest first",
  largest: "Largest first",
  smallest: "Smallest first",
};

export const detailsOpen = deviceStore("library-details", false);

interface Choice {
  view?: View;
  sort?: LibrarySort;
}

const choices = memberStore<Record<string, Choice>>("library", {});

/** How the member last chose to see a folder or drive, on this device. */
export function useChoice({ driveId, parentId }: Place): [Choice, (choice: Choice) => void] {
  const id = parentId ?? driveId;
  const { [id]: chosen = {}, ...others } = choices.use();
  const kept = Object.entries(others).slice(-PLACES_REMEMBERED);
  return [chosen, (choice) => choices.set({ ...Object.fromEntries(kept), [id]: { ...chosen, ...choice } })];
}

/** Pictures are best seen in a grid, and anything else in a list. Folders go with either. */
export function suitedView(items: LibraryItem[]): View {
  const contents = items.filter(({ type }) => type !== "FOLDER");
  const pictures = contents.filter(({ file }) => file?.kind === "image" || file?.kind === "video");
  return pictures.length > 0 && pictures.length >= contents.length * 0.4 ? "grid" : "list";
}
