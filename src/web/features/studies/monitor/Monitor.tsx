import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../../api.ts";
import { Loaded } from "../../../ui/Loaded.tsx";
import { Switch } from "../../../ui/Switch.tsx";
import { EmptyState } from "../../../ui/states.tsx";
import type { TabProps } from "../tabs.ts";
import { liveKey, useStudyEvents } from "../useStudyEvents.ts";
import { Groups, Sessions } from "./Lists.tsx";
import { AgentErrors, Conditions, Pages, Queues, Totals } from "./Overview.tsx";
import { Liveness } from "./parts.tsx";
import { Watch } from "./Watch.tsx";

/** A study as it runs. */
export default function Monitor({ page: { id: studyId }, study }: TabProps): ReactNode {
  const [includeTest, setIncludeTest] = useState(false);
  const [pageId, setPageId] = useState("");
  const [watched, setWatched] = useState<string>();
  // What is being watched has the one stream, and what it covers asks for nothing meanwhile.
  const enabled = watched === undefined;
  const connected = useStudyEvents(enabled ? studyId : null);
  const query = useQuery({
    queryKey: liveKey(studyId, "overview", includeTest),
    queryFn: () => api("GET /api/studies/{studyId}/monitor", { studyId, includeTest }),
    placeholderData: keepPreviousData,
    enabled,
  });
  const lists = { studyId, includeTest, enabled, onWatch: setWatched };
  return (
    <>
      {watched && <Watch studyId={studyId} ownerId={watched} onClose={() => setWatched(undefined)} />}
      <div className="flex flex-1 flex-col gap-4 px-4 py-3 md:px-6">
        <div className="flex items-center justify-between">
          <Liveness connected={connected || !enabled} />
          <Switch label="Include test runs" checked={includeTest} onCheckedChange={setIncludeTest} />
        </div>
        <Loaded query={query}>
          {(overview) =>
            overview.sessions === 0 ? (
              <EmptyState
                icon={Users}
                title="Nobody has started yet"
                description={`${study?.status === "draft" ? "Publish the study and share" : "Share"} its link. Participants appear here as they arrive.`}
              />
            ) : (
              <>
                <Totals {...overview} />
                <AgentErrors {...overview.agentErrors} onWatch={setWatched} />
                <div className="grid @3xl:grid-cols-2 grid-cols-1 items-start gap-4">
                  <Pages {...overview} chosen={pageId} onChoose={setPageId} />
                  <div className="flex flex-col gap-4 empty:hidden">
                    <Queues {...overview} />
                    <Conditions {...overview} />
                  </div>
                </div>
                {overview.groups > 0 && <Groups {...lists} />}
                <Sessions {...lists} pages={overview.pages} pageId={pageId} onPage={setPageId} />
              </>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
