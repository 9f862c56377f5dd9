import type { GroupBy, LibrarySort } from "../library.ts";
import type { BlockOf, Component, Listing, Plot } from "./types.ts";

/** What blocks ask of the library. Equal asks are equal JSON, so that they can share one answer. */
export interface FilesAsk {
  bucketId: string;
  query: string;
  sort: LibrarySort | undefined;
  limit: number;
}

export interface TotalsAsk {
  bucketId: string;
  query: string;
  groupBy: GroupBy | undefined;
}

export interface Search {
  bucketId: string;
  query: string;
}

export const filesAsk = ({ bucketId, query }: Search, { sort, limit }: Listing): FilesAsk => ({
  bucketId,
  query,
  sort,
  limit,
});

export const totalsAsk = ({ bucketId, query }: Search, plot?: Plot): TotalsAsk => ({
  bucketId,
  query,
  groupBy: plot?.by,
});

/** Every component of a Custom UI, under every tab, with its place as errors name it. */
export function componentsOf(
  { components }: Pick<BlockOf<"ui">, "components">,
  above = "",
): { place: string; component: Component }[] {
  return components.flatMap((component, index) => {
    const place = `${above}components[${index}]`;
    const inner =
      component.type === "tabs"
        ? component.tabs.flatMap((tab, number) => componentsOf(tab, `${place}.tabs[${number}].`))
        : component.type === "layout"
          ? componentsOf(component, `${place}.`)
          : [];
    return [{ place, component }, ...inner];
  });
}
