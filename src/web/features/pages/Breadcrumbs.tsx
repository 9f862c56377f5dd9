import { Link } from "@tanstack/react-router";
import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import type { Page } from "../../../shared/pages.ts";
import { HeaderTitle } from "../../layout/HeaderBar.tsx";
import { IconButton } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { useDrive } from "../drives/queries.ts";
import { openPage, PageLink } from "./navigation.tsx";
import { PAGE_TYPES } from "./pageTypes.tsx";

const SHOWN_ANCESTORS = 2;
const CRUMB = "max-w-40 truncate rounded-md px-1.5 py-1 text-muted hover:bg-hover hover:text-ink";

/** A narrow header has room only for the page's own name. */
function Step({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="flex @max-xl:hidden min-w-8 shrink-4 items-center">
      {children}
      <span aria-hidden className="text-muted/50">
        /
      </span>
    </span>
  );
}

export function DriveCrumb({ driveId }: { driveId: string }): ReactNode {
  const drive = useDrive(driveId);
  if (!drive) return null;
  return (
    <Step>
      <Link to="/d/$driveId" params={{ driveId }} activeOptions={{ exact: true }} className={CRUMB}>
        {drive.name}
      </Link>
    </Step>
  );
}

export function Breadcrumbs({ page, label }: { page: Page; label: string }): ReactNode {
  const folded = page.ancestors.slice(0, -SHOWN_ANCESTORS);
  return (
    <nav aria-label={label} className="flex min-w-0 items-center">
      <DriveCrumb driveId={page.driveId} />
      {folded.length > 0 && (
        <Step>
          <Menu
            items={folded.map(({ id, title, type }) => ({
              label: title,
              icon: PAGE_TYPES[type].icon,
              onSelect: () => openPage(id),
            }))}
          >
            <IconButton icon={Ellipsis} label="Pages above" />
          </Menu>
        </Step>
      )}
      {page.ancestors.slice(-SHOWN_ANCESTORS).map(({ id, title }) => (
        <Step key={id}>
          <PageLink pageId={id} className={CRUMB}>
            {title}
          </PageLink>
        </Step>
      ))}
      <HeaderTitle>{page.title}</HeaderTitle>
    </nav>
  );
}
