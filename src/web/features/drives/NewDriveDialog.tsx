import { type ReactNode, useState } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { toastError } from "../../ui/toast.tsx";
import { useWorkspace } from "../account/useMe.ts";
import { openDrive } from "../pages/navigation.tsx";
import { EveryoneField } from "./EveryoneField.tsx";
import { drivesQuery } from "./queries.ts";

export function NewDriveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const [everyoneRole, setEveryoneRole] = useState<Drive["everyoneRole"]>(null);
  const create = async (field: (name: string) => string): Promise<void> => {
    const { id: driveId } = await api("POST /api/drives", { name: field("name"), workspaceId: workspace.id });
    if (everyoneRole) await api("PATCH /api/drives/{driveId}", { driveId, everyoneRole }).catch(toastError);
    await queryClient.invalidateQueries(drivesQuery);
    openDrive(driveId);
  };
  return (
    <FormDialog
      title="New drive"
      description="A drive holds the pages of one team or project."
      action="Create drive"
      onSubmit={create}
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="name" required maxLength={LIMITS.titleChars} autoComplete="off" />
      </Field>
      <EveryoneField value={everyoneRole} onChange={setEveryoneRole} />
    </FormDialog>
  );
}
