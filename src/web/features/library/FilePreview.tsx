import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import { fileUrl, thumbnailUrl } from "../../../shared/links.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Loaded } from "../../ui/Loaded.tsx";
import { EmptyState, LoadingState } from "../../ui/states.tsx";
import { downloadItems } from "./download.ts";
import { FileThumb } from "./FileTile.tsx";
import { KINDS } from "./format.ts";
import { fileQuery } from "./queries.ts";
import { Paper, TextPreview } from "./TextPreview.tsx";

const PdfPreview = lazy(() => import("./PdfPreview.tsx"));

/** What every browser draws, with the transparency and movement that a JPEG would lose. */
const DRAWN = /^image\/(png|jpeg|gif|webp|avif|svg\+xml|bmp|x-icon|vnd\.microsoft\.icon)$/;
const LARGEST_ORIGINAL = 12 * 1024 ** 2;

interface Shown {
  item: LibraryItem;
  file: FileFacts;
  /** Names the version, so that a new one is loaded. */
  src: string;
  onFail: () => void;
}

function Picture({ item, file, src, onFail }: Shown): ReactNode {
  const [zoomed, setZoomed] = useState(false);
  const isDrawn = DRAWN.test(file.mediaType);
  const original = isDrawn && (zoomed || !file.hasThumbnail || file.size <= LARGEST_ORIGINAL);
  return (
    <div className="absolute inset-0 flex overflow-auto">
      <button
        type="button"
        aria-label="Show at full size"
        aria-pressed={zoomed}
        className={cx(
          "flex items-center justify-center p-4 -outline-offset-2",
          zoomed ? "m-auto shrink-0 cursor-zoom-out!" : "size-full cursor-zoom-in!",
        )}
        onClick={() => setZoomed(!zoomed)}
      >
        <img
          src={original ? src : thumbnailUrl(item.id, file.version, "preview")}
          alt={file.description ?? item.title}
          className={cx("checkered", zoomed ? "max-w-none" : "max-h-full max-w-full")}
          onError={onFail}
        />
      </button>
    </div>
  );
}

function Player({ item, file, src, onFail }: Shown): ReactNode {
  const media = { src, controls: true, preload: "metadata", "aria-label": item.title, onError: onFail };
  if (file.kind === "video") return <video {...media} className="absolute inset-0 size-full p-4" />;
  return (
    <div className="m-auto flex w-full max-w-md flex-col items-center gap-6 p-6">
      <FileThumb item={item} className="size-40 rounded-2xl border" />
      <audio {...media} className="w-full" />
    </div>
  );
}

/** The text that indexing read, for a file that cannot be shown as it is. */
function Extract({ item, file }: Pick<Shown, "item" | "file">): ReactNode {
  return (
    <Loaded query={useQuery(fileQuery(item))}>
      {({ text, textComplete }) =>
        text.trim() ? (
          <Paper
            item={item}
            text={text}
            code={file.kind === "spreadsheet"}
            note={`${textComplete ? "The text" : "The start of the text"} of this file, without its layout.`}
          />
        ) : (
          <EmptyState
            icon={KINDS[file.kind].icon}
            title={file.state === "waiting" ? "No preview yet" : "No preview for this file"}
            description={
              file.state === "waiting"
                ? "This file is still being read."
                : "Download it to open it on your device."
            }
          >
            <Button icon={Download} onClick={() => downloadItems([item])}>
              Download
            </Button>
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function viewerOf({ kind, mediaType, hasThumbnail }: FileFacts): (shown: Shown) => ReactNode {
  if (kind === "pdf") return PdfPreview;
  if (kind === "audio" || kind === "video") return Player;
  if (kind === "image") return hasThumbnail || DRAWN.test(mediaType) ? Picture : Extract;
  return kind === "text" || kind === "code" || /^text\/(csv|tab)/.test(mediaType) ? TextPreview : Extract;
}

/** A file's contents. It fills a flex column, or is as high as `className` says. */
export function FilePreview({ item, className }: { item: LibraryItem; className?: string }): ReactNode {
  const [failed, setFailed] = useState<string>();
  const { file } = item;
  if (!file) return null;
  const src = `${fileUrl(item.id)}?version=${file.version}`;
  const attempt = `${src} ${file.hasThumbnail}`;
  const Viewer = failed === attempt ? Extract : viewerOf(file);
  return (
    <div className={cx("relative flex flex-col bg-sidebar", className ?? "min-h-0 flex-1")}>
      <Suspense fallback={<LoadingState />}>
        <Viewer key={src} item={item} file={file} src={src} onFail={() => setFailed(attempt)} />
      </Suspense>
    </div>
  );
}
