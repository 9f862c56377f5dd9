import { useQuery } from "@tanstack/react-query";
import { createContext, use, useMemo } from "react";
import { pageQuery } from "../pages/queries.ts";

/** Where a block is drawn. */
interface Home {
  /** What a block without a `bucketId` searches. */
  driveId: string;
  /** The open page, then each page that is embedded on the way down to the block. */
  trail: string[];
}

export const HomeContext = createContext<Home>({ driveId: "", trail: [] });

/** The home of a page's own blocks, below whatever embeds it. */
export function useHomeOf(pageId: string): Home {
  const { trail } = use(HomeContext);
  const driveId = useQuery({ ...pageQuery(pageId), select: (page) => page.driveId }).data ?? "";
  return useMemo(() => ({ driveId, trail: [...trail, pageId] }), [driveId, trail, pageId]);
}

export function useBucket({ bucketId }: { bucketId?: string }): string {
  const { driveId } = use(HomeContext);
  return bucketId ?? driveId;
}
