import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { ModelPicker, type Picked } from "./ModelPicker.tsx";
import { modelStatusQuery } from "./queries.ts";

/** The model of a drive's agents. It shows once there is one to choose. */
export function DriveModel({
  drive,
  onChange,
}: {
  drive: Drive;
  onChange: (picked: Picked) => void;
}): ReactNode {
  const status = useQuery(modelStatusQuery).data;
  if (!status || !(drive.aiProvider || status.providers.some(({ connected }) => connected))) return null;
  return (
    <div className="flex flex-col gap-1.5">
      <ModelPicker
        value={drive}
        fallback={{ label: "Asker's default", choices: [status.userDefault, status.serverDefault] }}
        disabled={!drive.can.manage}
        onChange={onChange}
      />
      <p className="text-muted text-xs">For this drive's agents, unless they have a model of their own.</p>
    </div>
  );
}
