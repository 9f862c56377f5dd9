import { useMutation, useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { ChevronDown, Power } from "lucide-react";
import type { ReactNode } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Button } from "../../ui/Button.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { toastError } from "../../ui/toast.tsx";
import { Notice } from "../chat/notices.tsx";
import { drivesQuery } from "../drives/queries.ts";
import { DriveIcon } from "../pages/pageTypes.tsx";
import { pageQuery } from "../pages/queries.ts";

export const isOn = ({ intelligence, agentEnabled }: Drive): boolean => intelligence && agentEnabled;

/** A conversation's bucket. Until it has one: the drive that is open, if the agent is on there, else one where it is. */
export function useBucket(chosenId: string | null): Drive | undefined {
  const { pageId, driveId } = useParams({ strict: false });
  const { data: page } = useQuery({ ...pageQuery(pageId ?? ""), enabled: !!pageId });
  const drives = useQuery(drivesQuery).data ?? [];
  const here = drives.filter(({ id }) => id === (page?.driveId ?? driveId));
  const likely = [...here, ...drives.filter(({ personal }) => !personal), ...drives];
  return drives.find(({ id }) => id === chosenId) ?? likely.find(isOn) ?? likely[0];
}

export function BucketControl({
  bucket,
  onChoose,
}: {
  bucket: Drive;
  onChoose: (id: string) => void;
}): ReactNode {
  const drives = useQuery(drivesQuery).data ?? [];
  return (
    <Menu
      align="end"
      items={drives.map((drive) => ({
        label: isOn(drive) ? drive.name : `${drive.name} (agent off)`,
        checked: drive.id === bucket.id,
        onSelect: () => onChoose(drive.id),
      }))}
    >
      <Button
        variant="ghost"
        size="sm"
        aria-label={`Drive: ${bucket.name}`}
        className="max-w-36 gap-1! text-xs [&_svg]:size-3.5!"
      >
        <DriveIcon drive={bucket} />
        <span className="truncate">{bucket.name}</span>
        <ChevronDown aria-hidden />
      </Button>
    </Menu>
  );
}

/** Names the switches that are off, and lets the drive's admin turn them on. */
export function BucketOff({ bucket, onTurnedOn }: { bucket: Drive; onTurnedOn: () => void }): ReactNode {
  const { id: driveId, name, intelligence, agentEnabled, can } = bucket;
  const turnOn = useMutation({
    async mutationFn(): Promise<void> {
      await api("PATCH /api/drives/{driveId}", { driveId, intelligence: true, agentEnabled: true });
      await queryClient.invalidateQueries(drivesQuery);
      requestAnimationFrame(onTurnedOn);
    },
    onError: toastError,
  });
  const off = intelligence
    ? "The agent is"
    : agentEnabled
      ? "Intelligence is"
      : "Intelligence and the agent are";
  const cost = intelligence
    ? "What it finds is sent to the workspace's model."
    : "With intelligence on, its files' text and images are sent to the workspace's models to be indexed.";
  return (
    <Notice
      icon={Power}
      action={
        can.manage && (
          <Button variant="primary" busy={turnOn.isPending} onClick={() => turnOn.mutate()}>
            Turn on
          </Button>
        )
      }
    >
      <span className="wrap-anywhere font-medium">
        {off} off in {name}.
      </span>{" "}
      <span className="text-muted">
        {can.manage ? cost : "Ask an admin of that drive, or choose another drive."}
      </span>
    </Notice>
  );
}
