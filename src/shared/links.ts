/** How Markdown and the web app name a page. Links hold ids, so they survive renames and moves. */

export const pageUrl = (pageId: string): string => `/p/${pageId}`;

/** The bytes of a FILE page. */
export const fileUrl = (pageId: string): string => `/api/pages/${pageId}/file`;

/** A JPEG of a FILE page that has one: small for a tile, or large enough to look at. */
export const thumbnailUrl = (pageId: string, version: number, size: "tile" | "preview" = "tile"): string =>
  `/api/pages/${pageId}/thumbnail?size=${size}&version=${version}`;

/** The page that a link made by `pageUrl` or `fileUrl` points to. */
export function linkedPageId(url: string): string | undefined {
  const match = /^\/(?:p\/(\w+)|api\/pages\/(\w+)\/file)(?:[?#]|$)/.exec(url);
  return match?.[1] ?? match?.[2];
}
