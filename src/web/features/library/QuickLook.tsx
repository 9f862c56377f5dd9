import { ChevronLeft, ChevronRight, Download, Maximize2, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Modal, ModalTitle } from "../../ui/Dialog.tsx";
import { EmptyState, LoadingState } from "../../ui/states.tsx";
import { openPage } from "../pages/navigation.tsx";
import { downloadItems } from "./download.ts";
import { FilePreview } from "./FilePreview.tsx";
import { captionOf, lookOf } from "./format.ts";

interface Props {
  /** Undefined while it loads. */
  item: LibraryItem | undefined;
  index: number;
  total: number;
  onStep: (index: number) => void;
  onClose: () => void;
}

/** A large preview over the listing, which the arrow keys walk through. */
export function QuickLook({ item, index, total, onStep, onClose }: Props): ReactNode {
  const step = (by: number): void => {
    if (index + by >= 0 && index + by < total) onStep(index + by);
  };
  // On the window, since the focus is lost when a preview that held it gives way to the next.
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as Element;
    if (event.altKey || target.matches("audio, video")) return;
    if (event.key === "ArrowLeft") step(-1);
    else if (event.key === "ArrowRight") step(1);
    else if (target.matches("button, a")) return;
    else if (event.key === " ") onClose();
    else if (event.key === "Enter" && item) openPage(item.id);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, []);
  return (
    <Modal onClose={onClose} className="floating fixed inset-2 flex flex-col overflow-hidden md:inset-8">
      <div className="flex h-11 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <ModalTitle className="truncate font-medium">{item?.title ?? "Loading"}</ModalTitle>
        <span className="flex-1 truncate pl-1 text-muted text-xs">{item && captionOf(item)}</span>
        <IconButton icon={ChevronLeft} label="Previous" shortcut="←" onClick={() => step(-1)} />
        <span aria-live="polite" className="shrink-0 text-muted text-xs tabular-nums">
          {(index + 1).toLocaleString()} of {total.toLocaleString()}
        </span>
        <IconButton icon={ChevronRight} label="Next" shortcut="→" onClick={() => step(1)} />
        <IconButton icon={Download} label="Download" onClick={() => item && downloadItems([item])} />
        <IconButton
          icon={Maximize2}
          label="Open"
          shortcut="Enter"
          onClick={() => item && openPage(item.id)}
        />
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {!item ? (
        <LoadingState />
      ) : item.file ? (
        <FilePreview key={item.id} item={item} />
      ) : (
        <EmptyState icon={lookOf(item).icon} title={item.title}>
          <Button onClick={() => openPage(item.id)}>Open {lookOf(item).label.toLowerCase()}</Button>
        </EmptyState>
      )}
    </Modal>
  );
}
