import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { cx } from "../../ui/cx.ts";
import { toastError } from "../../ui/toast.tsx";
import type { Place } from "../pages/queries.ts";
import { fromDrop } from "../transfer/chosen.ts";
import { uploadChosen, uploadFiles } from "./uploadFiles.ts";

interface Props {
  place: Place;
  /** For someone who may not add to the place. */
  disabled?: boolean;
  className?: string;
  children: ReactNode;
}

/** Uploads the files and folders that are dropped on its children. */
export function DropZone({ place, disabled, className, children }: Props): ReactNode {
  const [over, setOver] = useState(false);
  // React bubbles a dialog's events through its portal.
  const takes = (event: DragEvent): boolean =>
    !disabled &&
    event.dataTransfer.types.includes("Files") &&
    event.currentTarget.contains(event.target as Node);

  function onDrop(event: DragEvent): void {
    setOver(false);
    if (!takes(event) || event.defaultPrevented) return;
    event.preventDefault();
    const { dataTransfer } = event;
    if ([...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory))
      fromDrop(dataTransfer).then((chosen) => uploadChosen(place, chosen), toastError);
    else uploadFiles(place, dataTransfer.files);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the upload button does the same by keyboard
    <div
      data-drop-zone
      className={cx("relative", className ?? "flex min-h-0 flex-1 flex-col")}
      onDragOver={(event) => {
        if (!takes(event)) return;
        event.preventDefault();
        event.dataTransfer.dropEffect = "copy";
        setOver(true);
      }}
      onDragLeave={(event) =>
        event.currentTarget.contains(event.relatedTarget as Node | null) || setOver(false)
      }
      onDrop={onDrop}
    >
      {children}
      {over && (
        <div className="pointer-events-none absolute inset-2 z-30 flex items-center justify-center gap-2 rounded-lg border-2 border-accent border-dashed bg-accent-soft/85 font-medium text-accent">
          <Upload aria-hidden />
          Drop to upload
        </div>
      )}
    </div>
  );
}
