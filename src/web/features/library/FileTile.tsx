import { CircleAlert, Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FileFacts, LibraryItem } from "../../../shared/library.ts";
import { thumbnailUrl } from "../../../shared/links.ts";
import { cx } from "../../ui/cx.ts";
import { PageLink } from "../pages/navigation.tsx";
import { captionOf, lookOf } from "./format.ts";
import { Marked } from "./Marked.tsx";

export type Thumbed = Pick<LibraryItem, "id" | "type"> & {
  file?: Pick<FileFacts, "kind" | "version" | "hasThumbnail"> & Partial<Pick<FileFacts, "width" | "height">>;
};

/** A photo fills its frame, and a page shows its top. A banner, a strip or an icon would be lost by cropping. */
function fitOf({ kind, width, height }: NonNullable<Thumbed["file"]>): string {
  if (kind !== "image") return "object-cover object-top";
  const isCropped =
    !width || !height || (Math.max(width / height, height / width) < 2 && width + height > 400);
  return isCropped ? "object-cover" : "object-scale-down";
}

/** A file's picture, or its kind's icon. `className` gives it a size, which is 2rem square otherwise. */
export function FileThumb({ item, className }: { item: Thumbed; className?: string }): ReactNode {
  const { file } = item;
  const [broken, setBroken] = useState<string>();
  const src = file?.hasThumbnail ? thumbnailUrl(item.id, file.version) : undefined;
  const { icon: Icon } = lookOf(item);
  return (
    <span
      className={cx(
        "relative flex shrink-0 items-center justify-center overflow-hidden bg-subtle",
        className ?? "size-8 rounded border",
      )}
    >
      {file && src && src !== broken ? (
        <img
          src={src}
          alt=""
          loading="lazy"
          decoding="async"
          draggable={false}
          className={cx("absolute size-full", fitOf(file))}
          onError={() => setBroken(src)}
        />
      ) : (
        <Icon
          aria-hidden
          className={cx(
            "h-auto w-[clamp(1rem,24%,3rem)] [stroke-width:1.5]",
            item.type === "FOLDER" ? "fill-accent-soft text-accent" : "text-muted",
          )}
        />
      )}
    </span>
  );
}

interface FaceProps {
  item: LibraryItem;
  /** The name is a link, for the mouse. Whatever holds it opens the item for the keyboard. */
  linked?: boolean;
}

/** An item's name, with marks if it is restricted or could not be indexed. */
export function ItemName({ item, linked }: FaceProps): ReactNode {
  const name = { title: item.title, children: item.title };
  return (
    <span className="flex min-w-0 items-center gap-1.5 font-medium">
      {linked ? (
        <PageLink
          {...name}
          pageId={item.id}
          tabIndex={-1}
          draggable={false}
          className="truncate hover:underline"
        />
      ) : (
        <span {...name} className="truncate" />
      )}
      {item.restricted && <Lock role="img" aria-label="Restricted" className="size-3 text-muted" />}
      {item.file?.state === "failed" && (
        <CircleAlert role="img" aria-label="Not indexed" className="size-3 text-warning" />
      )}
    </span>
  );
}

/** A picture over a name and a caption. It is as wide as its parent. */
export function TileFace({ item, linked }: FaceProps): ReactNode {
  return (
    <>
      <FileThumb item={item} className="aspect-4/3 w-full rounded-md border" />
      <span className="block px-0.5 pt-1.5">
        <ItemName item={item} linked={linked} />
        <span className="block truncate text-muted text-xs">
          {item.snippet?.some(({ match }) => match) ? (
            <Marked snippet={item.snippet} lead={12} />
          ) : (
            captionOf(item)
          )}
        </span>
      </span>
    </>
  );
}

/** A tile that opens its file. Put it in a grid, which gives it a width. */
export function FileTile({ item }: { item: LibraryItem }): ReactNode {
  return (
    <PageLink
      pageId={item.id}
      className="block min-w-0 rounded-lg p-1.5 text-ink no-underline hover:bg-hover"
    >
      <TileFace item={item} />
    </PageLink>
  );
}
