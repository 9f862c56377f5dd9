import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Tabs } from "radix-ui";
import { type ReactNode, useEffect } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { Drive, Grant, Role } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Button } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { toastError } from "../../ui/toast.tsx";
import { useMe } from "../account/useMe.ts";
import { LibrarySettings } from "../library/LibrarySettings.tsx";
import { DriveModel } from "../models/DriveModel.tsx";
import type { Picked } from "../models/ModelPicker.tsx";
import { pageQuery } from "../pages/queries.ts";
import { change, refresh } from "../pages/refresh.ts";
import { GrantList, withRole } from "../sharing/GrantList.tsx";
import { EveryoneField } from "./EveryoneField.tsx";
import { drivesQuery, useDrive } from "./queries.ts";

const grantsKey = (driveId: string): unknown[] => ["grants", { driveId }];

function update(
  driveId: string,
  fields: Partial<Pick<Drive, "name" | "everyoneRole" | "intelligence" | "agentEnabled"> & Picked>,
): void {
  void change(
    () =>
      queryClient.setQueryData(drivesQuery.queryKey, (drives) =>
        drives?.map((drive) => (drive.id === driveId ? { ...drive, ...fields } : drive)),
      ),
    () => api("PATCH /api/drives/{driveId}", { driveId, ...fields }),
  );
}

function setRole(driveId: string, person: Grant, role: Role | null): void {
  const target = { driveId, userId: person.userId };
  void change(
    () =>
      queryClient.setQueryData<Grant[]>(
        grantsKey(driveId),
        (grants) => grants && withRole(grants, person, role),
      ),
    () =>
      role
        ? api("PUT /api/drives/{driveId}/members/{userId}", { ...target, role })
        : api("DELETE /api/drives/{driveId}/members/{userId}", target),
  );
}

interface Props {
  drive: Drive;
  onClose: () => void;
}

function General({ drive, onClose }: Props): ReactNode {
  const { id: driveId } = drive;
  const userId = useMe().user.id;
  const navigate = useNavigate();
  const shown = useParams({ strict: false });
  const grants = useQuery({
    queryKey: grantsKey(driveId),
    queryFn: async () => (await api("GET /api/drives/{driveId}/members", { driveId })).items,
  });
  const { manage } = drive.can;
  const depart = async (
    question: Parameters<typeof confirm>[0],
    send: () => Promise<unknown>,
  ): Promise<void> => {
    if (!(await confirm({ ...question, danger: true }))) return;
    const shownDriveId =
      shown.driveId ?? queryClient.getQueryData(pageQuery(shown.pageId ?? "").queryKey)?.driveId;
    await send().then(() => {
      onClose();
      refresh();
      if (shownDriveId === driveId) void navigate({ to: "/" });
    }, toastError);
  };
  const leave = (): Promise<void> =>
    depart(
      {
        title: `Leave “${drive.name}”?`,
        description:
          "You lose your role in it and in its restricted pages. An admin of the drive can add you again.",
        action: "Leave",
      },
      () => api("DELETE /api/drives/{driveId}/members/{userId}", { driveId, userId }),
    );
  const remove = (): Promise<void> =>
    depart(
      {
        title: `Delete “${drive.name}”?`,
        description:
          "All its pages, their history and its trash are deleted for everyone. This cannot be undone.",
        action: "Delete for good",
      },
      () => api("DELETE /api/drives/{driveId}", { driveId }),
    );

  return (
    <>
      <Field label="Name">
        <Input
          key={drive.name}
          defaultValue={drive.name}
          maxLength={LIMITS.titleChars}
          disabled={!manage}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.nativeEvent.isComposing && event.currentTarget.blur()
          }
          onBlur={({ target }) => {
            const name = target.value.trim();
            if (name && name !== drive.name) update(driveId, { name });
            else target.value = drive.name;
          }}
        />
      </Field>
      <DriveModel drive={drive} onChange={(picked) => update(driveId, picked)} />
      <EveryoneField
        value={drive.everyoneRole}
        disabled={!manage}
        onChange={(everyoneRole) => update(driveId, { everyoneRole })}
      />
      <Loaded query={grants}>
        {(items) => (
          <GrantList
            title="Members"
            grants={items}
            onChange={manage ? (person, role) => setRole(driveId, person, role) : undefined}
          />
        )}
      </Loaded>
      <DialogActions>
        <div className="mr-auto flex gap-2">
          {grants.data?.some((grant) => grant.userId === userId) && (
            <Button onClick={leave}>Leave drive</Button>
          )}
          {manage && (
            <Button className="text-danger" onClick={remove}>
              Delete drive
            </Button>
          )}
        </div>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </>
  );
}

const TABS = ["General", "Library"] as const;

export default function DriveSettings({
  driveId,
  firstTab = "General",
  onClose,
}: {
  driveId: string;
  firstTab?: (typeof TABS)[number];
  onClose: () => void;
}): ReactNode {
  const drive = useDrive(driveId);
  useEffect(() => {
    if (!drive) onClose();
  }, [drive, onClose]);
  if (!drive) return null;

  const library = <LibrarySettings drive={drive} onChange={(switches) => update(driveId, switches)} />;
  return (
    <Dialog
      title="Drive settings"
      description={drive.can.manage ? undefined : "Only an admin of this drive can change these."}
      size="md"
      onClose={onClose}
    >
      {drive.personal ? (
        library
      ) : (
        <Tabs.Root defaultValue={firstTab} className="-mt-2">
          <Tabs.List aria-label="Settings" className="mb-4 flex gap-5 border-b">
            {TABS.map((tab) => (
              <Tabs.Trigger
                key={tab}
                value={tab}
                className="border-transparent border-b-2 py-2 font-medium text-muted aria-selected:border-accent aria-selected:text-ink"
              >
                {tab}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <Tabs.Content value="General" tabIndex={-1} className="flex flex-col gap-4 outline-none">
            <General drive={drive} onClose={onClose} />
          </Tabs.Content>
          <Tabs.Content value="Library" tabIndex={-1} className="outline-none">
            {library}
          </Tabs.Content>
        </Tabs.Root>
      )}
    </Dialog>
  );
}
