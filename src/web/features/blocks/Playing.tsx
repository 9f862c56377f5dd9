import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { fileUrl, thumbnailUrl } from "../../../shared/links.ts";
import type { Page } from "../../../shared/pages.ts";
import { FileThumb, ItemName } from "../library/FileTile.tsx";
import { captionOf } from "../library/format.ts";
import { fileQuery } from "../library/queries.ts";
import { PageLink } from "../pages/navigation.tsx";
import { InView } from "./answers.ts";
import { Answered } from "./parts.tsx";

/** Pictures that a still JPEG would spoil. */
const AS_THEY_ARE = ["image/gif", "image/svg+xml"];
const PICTURE = "mx-auto max-h-128 rounded-md object-contain";

/** A picture, a player, or for any other file a card that opens it. */
export function Playing({ page, caption }: { page: Page; caption?: string }): ReactNode {
  const answer = useQuery({ ...fileQuery(page), enabled: use(InView) });
  return (
    <Answered answer={answer} subject="file" waiting="h-64">
      {(item) => {
        const { id, title, file } = item;
        const src = `${fileUrl(id)}?version=${file?.version}`;
        if (file?.kind === "video" || file?.kind === "audio") {
          const Player = file.kind;
          return (
            <Player
              src={src}
              controls
              preload="metadata"
              aria-label={caption ?? title}
              className="max-h-128 w-full rounded-md"
            />
          );
        }
        const asItIs = file && AS_THEY_ARE.includes(file.mediaType);
        if (file?.kind === "image" && (asItIs || file.hasThumbnail))
          return (
            <PageLink pageId={id} className="block rounded-md">
              <img
                src={asItIs ? src : thumbnailUrl(id, file.version, "preview")}
                alt={file.description ?? title}
                width={file.width ?? undefined}
                height={file.height ?? undefined}
                className={PICTURE}
              />
            </PageLink>
          );
        return (
          <PageLink pageId={id} className="flex items-center gap-3 rounded-lg border p-3 hover:bg-hover">
            <FileThumb item={item} className="size-12 rounded-md border" />
            <span className="min-w-0">
              <ItemName item={item} />
              <span className="text-muted text-xs">{captionOf(item)}</span>
            </span>
          </PageLink>
        );
      }}
    </Answered>
  );
}
