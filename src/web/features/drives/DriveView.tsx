import { useQuery } from "@tanstack/react-query";
import { lazyRouteComponent, useParams } from "@tanstack/react-router";
import { Ellipsis, Share2 } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { NotFound } from "../../layout/fallbacks.tsx";
import { HeaderBar, HeaderTitle } from "../../layout/HeaderBar.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { LoadingState } from "../../ui/states.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { driveMenu, showDriveSettings } from "../pages/menus.tsx";
import { drivesQuery, useDrive } from "./queries.ts";

const DriveLibrary = lazyRouteComponent(() => import("../library/DriveLibrary.tsx"));

function DriveActions({ drive }: { drive: Drive }): ReactNode {
  return (
    <>
      {!drive.personal && drive.role && (
        <Button variant="ghost" size="sm" icon={Share2} onClick={() => showDriveSettings(drive.id)}>
          Share
        </Button>
      )}
      <Menu items={driveMenu(drive)} align="end">
        <IconButton icon={Ellipsis} label="Drive actions" />
      </Menu>
    </>
  );
}

export function DriveView(): ReactNode {
  const { driveId } = useParams({ from: "/member/layout/d/$driveId" });
  const drives = useQuery(drivesQuery);
  const drive = useDrive(driveId);
  useTitle(drive?.name);
  return (
    <>
      <HeaderBar actions={drive && <DriveActions drive={drive} />}>
        <HeaderTitle>{drive?.name}</HeaderTitle>
      </HeaderBar>
      {drive ? (
        <Suspense fallback={<LoadingState />}>
          <DriveLibrary key={driveId} drive={drive} />
        </Suspense>
      ) : (
        <Loaded query={drives}>{() => <NotFound what="drive" />}</Loaded>
      )}
    </>
  );
}
