import { type ComponentProps, type DragEvent, useState } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { inside } from "../pages/queries.ts";
import { canEditAll } from "./actions.tsx";
import { carried } from "./carried.ts";
import { moveItems, nameOf } from "./changes.ts";
import type { Selection } from "./useSelection.ts";

/** Shows what is carried beside the pointer, in place of a picture of one item. */
function showLabel({ dataTransfer }: DragEvent, text: string): void {
  const label = Object.assign(document.createElement("div"), {
    textContent: text,
    className:
      "fixed -top-20 max-w-64 truncate rounded-md bg-accent px-2.5 py-1.5 font-medium text-on-accent",
  });
  document.body.append(label);
  dataTransfer.setDragImage(label, -12, -8);
  setTimeout(() => label.remove());
}

/** Lets a listing's items be dragged into its folders. `aimedId` is the folder that a drop would reach now. */
export function useDragging(
  selection: Selection,
  itemAt: (event: DragEvent) => LibraryItem | undefined,
): { aimedId: string | undefined; handlers: ComponentProps<"div"> } {
  const [aimedId, setAimedId] = useState<string>();
  const folderAt = (event: DragEvent): LibraryItem | undefined => {
    const item = itemAt(event);
    const pages = carried.get()?.pages;
    return item?.type === "FOLDER" && item.can.edit && pages?.every(({ id }) => id !== item.id)
      ? item
      : undefined;
  };
  const over = (event: DragEvent): void => {
    const folder = folderAt(event);
    if (folder) event.preventDefault();
    setAimedId(folder?.id);
  };
  const handlers: ComponentProps<"div"> = {
    onDragStart(event) {
      const item = itemAt(event);
      const pages = !item ? [] : selection.has(item) ? selection.items : [item];
      if (!canEditAll(pages)) return event.preventDefault();
      event.dataTransfer.setData("application/x-coterie-pages", "");
      event.dataTransfer.effectAllowed = "move";
      showLabel(event, `Move ${nameOf(pages)}`);
      carried.set({
        pages,
        dropOn(place, name) {
          carried.set(undefined);
          selection.set([]);
          void moveItems(pages, place, name);
        },
      });
      // On the item itself, which hears it even after it has scrolled out of the document.
      event.target.addEventListener("dragend", () => carried.set(undefined), { once: true });
    },
    onDragEnter: over,
    onDragOver: over,
    onDragLeave: () => setAimedId(undefined),
    onDrop(event) {
      const folder = folderAt(event);
      setAimedId(undefined);
      if (!folder) return;
      event.preventDefault();
      carried.get()?.dropOn(inside(folder), folder.title);
    },
  };
  return { aimedId, handlers };
}
