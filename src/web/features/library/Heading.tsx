import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { importAction, newPageMenu } from "../pages/menus.tsx";
import type { Place } from "../pages/queries.ts";
import { UploadButton } from "../uploads/UploadButton.tsx";

/** A folder's or drive's title, beside the buttons that add to it. */
export function Heading({
  place,
  canAdd,
  children,
}: {
  place: Place;
  canAdd: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="@container shrink-0">
      <div className="flex items-start gap-2 px-3 pt-3 @xl:px-6 @xl:pt-5">
        <div className="max-h-24 min-w-0 flex-1 overflow-y-auto [&_h1]:text-2xl @max-xl:[&_h1]:text-xl">
          {children}
        </div>
        {canAdd && (
          <>
            <UploadButton place={place} />
            <Menu items={[...newPageMenu(place), importAction(place)]} align="end">
              <Button icon={Plus}>New</Button>
            </Menu>
          </>
        )}
      </div>
    </div>
  );
}
