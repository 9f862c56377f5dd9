import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { useWorkspace } from "../account/useMe.ts";
import { AttachDialog } from "./AttachDialog.tsx";
import { isBusy, SourceRow } from "./SourceRow.tsx";

function Sources({ bucketId }: { bucketId: string }): ReactNode {
  const query = useQuery({
    queryKey: ["sources", bucketId],
    queryFn: () => api("GET /api/buckets/{bucketId}/sources", { bucketId }),
    refetchInterval: ({ state }) => (state.data?.items.some(isBusy) ? 1000 : 30_000),
  });
  const attach = (): void =>
    showDialog((close) => <AttachDialog bucketId={bucketId} onAttached={query.refetch} onClose={close} />);
  return (
    <Section
      title="Attached sources"
      description="Show a folder on the server, or an S3 prefix, in this drive. Its files stay where they are, and are never changed."
      action={
        <Button icon={Plus} onClick={attach}>
          Attach
        </Button>
      }
    >
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="rounded-lg border border-dashed px-3 py-4 text-center text-muted">
              Nothing is attached.
            </p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {items.map((source) => (
                <SourceRow key={source.id} source={source} onChanged={query.refetch} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

/** Shows nothing unless the person is an admin of both the workspace and the drive. */
export function SourceSettings({ drive }: { drive: Drive }): ReactNode {
  return useWorkspace().role === "admin" && drive.can.manage && <Sources bucketId={drive.id} />;
}
