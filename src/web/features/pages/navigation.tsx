import { Link } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { router } from "../../router.tsx";
import type { Place } from "./queries.ts";

interface Split {
  beside?: string;
}

/** The right pane stays open while the left one changes, unless it would show the same page twice. */
const keepBeside =
  (pageId: string) =>
  ({ beside }: Split): Split => ({ beside: beside === pageId ? undefined : beside });

export function openPage(pageId: string, hash?: string): void {
  void router.navigate({ to: "/p/$pageId", params: { pageId }, search: keepBeside(pageId), hash });
}

export function openDrive(driveId: string): void {
  void router.navigate({ to: "/d/$driveId", params: { driveId } });
}

export function openPlace({ driveId, parentId }: Place): void {
  if (parentId) openPage(parentId);
  else openDrive(driveId);
}

export function openSplit(pageId: string, beside: string | undefined): void {
  // A folder keeps its search while a result is open beside it.
  const q = pageId === mainPageId() ? router.state.location.search.q : undefined;
  void router.navigate({ to: "/p/$pageId", params: { pageId }, search: { beside, q } });
}

/** The page in the left pane, if one is open. */
export function mainPageId(): string | undefined {
  return router.state.matches.find((match) => match.routeId === "/member/layout/p/$pageId")?.params.pageId;
}

/** Opens a page in the right pane, or in the only one if no other page is open. */
export function openBeside(pageId: string): void {
  const main = mainPageId();
  if (main && main !== pageId) openSplit(main, pageId);
  else openPage(pageId);
}

export function PageLink({
  pageId,
  ...rest
}: Omit<ComponentProps<"a">, "href"> & { pageId: string }): ReactNode {
  return <Link to="/p/$pageId" params={{ pageId }} search={keepBeside(pageId)} {...rest} />;
}
