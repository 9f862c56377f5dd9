import { Ellipsis, Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { PageSummary } from "../../../shared/pages.ts";
import { IconButton } from "../../ui/Button.tsx";
import { ContextMenu, Menu } from "../../ui/Menu.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { pageMenu } from "./menus.tsx";
import { PageLink } from "./navigation.tsx";
import { PageIcon } from "./pageTypes.tsx";

export function PageRow({ page, note }: { page: PageSummary; note?: string }): ReactNode {
  const menu = pageMenu(page);
  return (
    <ContextMenu items={menu}>
      <div className="-mx-2 flex h-10 items-center gap-1 rounded-md pr-1 hover:bg-subtle data-[state=open]:bg-subtle">
        <PageLink
          pageId={page.id}
          className="flex h-full min-w-0 flex-1 items-center gap-2.5 rounded-md px-2"
        >
          <PageIcon type={page.type} />
          <span className="truncate font-medium">{page.title}</span>
          {page.restricted && <Lock role="img" aria-label="Restricted" className="size-3 text-muted" />}
          <span className="flex-1 truncate text-muted text-xs">{note}</span>
          <RelativeTime at={page.updatedAt} className="shrink-0 text-muted text-xs" />
        </PageLink>
        <Menu items={menu} align="end">
          <IconButton icon={Ellipsis} label={`Actions for ${page.title}`} />
        </Menu>
      </div>
    </ContextMenu>
  );
}
