import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { HeaderBar, HeaderTitle } from "../../layout/HeaderBar.tsx";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { useWorkspace } from "../account/useMe.ts";
import { showNewDrive } from "../pages/menus.tsx";
import { PageRow } from "../pages/PageRow.tsx";
import { DriveIcon } from "../pages/pageTypes.tsx";
import { useRecentPages } from "../pages/recent.ts";
import { audienceOf } from "./audience.ts";
import { drivesQuery } from "./queries.ts";

export function Home(): ReactNode {
  const drives = useQuery(drivesQuery);
  const recent = useRecentPages(8);
  useTitle("Home");
  return (
    <>
      <HeaderBar>
        <HeaderTitle>Home</HeaderTitle>
      </HeaderBar>
      <div className="overflow-y-auto">
        <div className="page-column py-8 md:py-12">
          <h1 className="page-title">{useWorkspace().name}</h1>
          <h2 className="mt-8 mb-1 font-medium text-muted">Recently opened</h2>
          {recent.map((page) => (
            <PageRow
              key={page.id}
              page={page}
              note={drives.data?.find(({ id }) => id === page.driveId)?.name}
            />
          ))}
          {recent.length === 0 && (
            <p className="py-2 text-muted">The pages that you open will be listed here.</p>
          )}
          <div className="mt-8 mb-2 flex items-center justify-between">
            <h2 className="font-medium text-muted">Drives</h2>
            <Button variant="ghost" size="sm" icon={Plus} onClick={showNewDrive}>
              New drive
            </Button>
          </div>
          <Loaded query={drives}>
            {(items) => (
              <div className="grid gap-3 sm:grid-cols-2">
                {items.map((drive) => (
                  <Link
                    key={drive.id}
                    to="/d/$driveId"
                    params={{ driveId: drive.id }}
                    className="flex min-w-0 items-center gap-3 rounded-lg border p-3.5 hover:bg-subtle"
                  >
                    <DriveIcon drive={drive} />
                    <span className="min-w-0">
                      <span className="block truncate font-medium">{drive.name}</span>
                      <span className="block truncate text-muted text-xs">{audienceOf(drive)}</span>
                    </span>
                  </Link>
                ))}
              </div>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}
