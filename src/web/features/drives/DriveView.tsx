import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Ellipsis, Share2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { NotFound } from "../../layout/fallbacks.tsx";
import { HeaderBar, HeaderTitle } from "../../layout/HeaderBar.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { useTitle } from "../../ui/useTitle.ts";
import { Contents } from "../pages/Contents.tsx";
import { driveMenu, showDriveSettings } from "../pages/menus.tsx";
import { topOf } from "../pages/queries.ts";
import { audienceOf } from "./audience.ts";
import { drivesQuery, useDrive } from "./queries.ts";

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
        <Contents
          key={driveId}
          place={topOf(driveId)}
          canAdd={drive.can.edit}
          title={
            <>
              <h1 className="page-title">{drive.name}</h1>
              <p className="mt-1 text-muted">{audienceOf(drive)}</p>
            </>
          }
        />
      ) : (
        <Loaded query={drives}>{() => <NotFound what="drive" />}</Loaded>
      )}
    </>
  );
}
