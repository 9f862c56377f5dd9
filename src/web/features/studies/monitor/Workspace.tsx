import { History } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import type { WatchedWorkspace } from "../../../../shared/studies/monitor.ts";
import { CONTENT, readField } from "../../../../shared/sync.ts";
import { Button } from "../../../ui/Button.tsx";
import { LoadingState } from "../../../ui/states.tsx";
import type { Authors } from "./authors.ts";
import { Panel } from "./parts.tsx";
import { Replay } from "./Replay.tsx";
import { Sheet } from "./Sheet.tsx";

/** The provider drops a socket that has been silent for 30 seconds. */
const KEEP_ALIVE_MS = 20_000;

/** Not the editor's session: this keeps no copy on the device, and shows the participants no cursor. */
function LiveSheet({ workspace }: { workspace: WatchedWorkspace }): ReactNode {
  const [live, setLive] = useState<{ doc: Y.Doc }>();
  useEffect(() => {
    const doc = new Y.Doc();
    const url = `${location.origin.replace(/^http/, "ws")}/sync`;
    const provider = new WebsocketProvider(url, workspace.id, doc, {
      disableBc: true,
      resyncInterval: KEEP_ALIVE_MS,
    });
    provider.awareness.setLocalState(null);
    const show = (): void => setLive({ doc });
    provider.once("sync", show);
    doc.on("update", show);
    return () => {
      provider.destroy();
      doc.destroy();
    };
  }, [workspace.id]);
  if (!live) return <LoadingState label="Loading the workspace" />;
  return (
    <Sheet workspace={workspace}>
      {(field) => (field ? readField(live.doc, field) : live.doc.getText(CONTENT).toString())}
    </Sheet>
  );
}

interface Props {
  studyId: string;
  workspace: WatchedWorkspace;
  authors: Authors;
  controls: ReactNode;
  className: string;
}

export function Workspace({ controls, className, ...subject }: Props): ReactNode {
  const [replaying, setReplaying] = useState(false);
  const toggle = (
    <Button
      size="sm"
      variant="ghost"
      icon={History}
      aria-pressed={replaying}
      onClick={() => setReplaying(!replaying)}
    >
      Replay
    </Button>
  );
  return (
    <Panel
      title="Workspace"
      className={className}
      controls={
        <>
          {controls}
          {toggle}
        </>
      }
    >
      {replaying ? <Replay {...subject} /> : <LiveSheet workspace={subject.workspace} />}
    </Panel>
  );
}
