import { useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Page } from "../../../shared/pages.ts";
import { PageTitle } from "../pages/PageTitle.tsx";
import { inside } from "../pages/queries.ts";
import { Heading } from "./Heading.tsx";
import { Library } from "./Library.tsx";
import { useAddressQuery } from "./useAddressQuery.ts";

/** A folder's screen. Its search is in the address, unless it is in the side pane. */
export default function FolderView({ page }: { page: Page }): ReactNode {
  const isMain = useParams({ strict: false }).pageId === page.id;
  const inAddress = useAddressQuery();
  const own = useState("");
  const [query, onQuery] = isMain ? inAddress : own;
  const props = { place: inside(page), canAdd: page.can.edit };
  return (
    <>
      <Heading {...props}>
        <PageTitle page={page} />
      </Heading>
      <Library {...props} query={query} onQuery={onQuery} />
    </>
  );
}
