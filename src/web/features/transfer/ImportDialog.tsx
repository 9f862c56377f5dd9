import { FileUp, FolderUp, Upload } from "lucide-react";
import { type ChangeEvent, type DragEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { counted, type ImportResult, sendImport } from "../../../shared/transfer.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { Spinner } from "../../ui/Spinner.tsx";
import { FormError } from "../../ui/states.tsx";
import { openPage } from "../pages/navigation.tsx";
import { refresh } from "../pages/refresh.ts";
import { type Chosen, fromDrop, fromPicker } from "./chosen.ts";
import { ImportSummary } from "./ImportSummary.tsx";
import { pack } from "./pack.ts";

interface Props {
  driveId: string;
  parentId?: string | null;
  onClose: () => void;
}

interface Progress {
  label: string;
  /** From 0 to 1. */
  share: number;
}

function Chooser({ onChoose }: { onChoose: (chosen: Chosen[] | Promise<Chosen[]>) => void }): ReactNode {
  const folder = useRef<HTMLInputElement>(null);
  const files = useRef<HTMLInputElement>(null);
  const [over, setOver] = useState(false);
  const picked = ({ target }: ChangeEvent<HTMLInputElement>): void => {
    if (target.files?.length) onChoose(fromPicker([...target.files]));
  };
  const hover = (event: DragEvent, isOver: boolean): void => {
    event.preventDefault();
    setOver(isOver);
  };
  return (
    <fieldset
      aria-label="What to import"
      className={cx(
        "flex flex-col items-center gap-3 rounded-lg border border-dashed px-4 py-8 text-center",
        over && "border-accent bg-accent-soft",
      )}
      onDragOver={(event) => hover(event, true)}
      onDragLeave={(event) => hover(event, false)}
      onDrop={(event) => {
        hover(event, false);
        onChoose(fromDrop(event.dataTransfer));
      }}
    >
      <Upload aria-hidden className="size-5 text-muted" />
      <p className="font-medium">Drop a folder, a zip or files here</p>
      <div className="flex flex-wrap justify-center gap-2">
        <Button icon={FolderUp} onClick={() => folder.current?.click()}>
          Choose a folder
        </Button>
        <Button icon={FileUp} onClick={() => files.current?.click()}>
          Choose a zip or files
        </Button>
      </div>
      <input
        ref={folder}
        hidden
        type="file"
        aria-label="Folder"
        onChange={picked}
        {...{ webkitdirectory: "" }}
      />
      <input ref={files} hidden type="file" aria-label="Files" multiple onChange={picked} />
    </fieldset>
  );
}

function ProgressBar({ label, share }: Progress): ReactNode {
  return (
    <div className="flex flex-col gap-3 py-4">
      <p className="flex items-center gap-2 tabular-nums">
        <Spinner /> {label}
      </p>
      <div
        role="progressbar"
        aria-label="Import"
        aria-valuenow={Math.round(share * 100)}
        className="h-1.5 overflow-hidden rounded-full bg-line"
      >
        <div
          className="h-full bg-accent motion-safe:transition-[width]"
          style={{ width: `${share * 100}%` }}
        />
      </div>
    </div>
  );
}

/** The parts of the bar at which packing and then sending are done. */
const PACKED = 0.3;
const SENT = 0.4;

export default function ImportDialog({ driveId, parentId, onClose }: Props): ReactNode {
  const [progress, setProgress] = useState<Progress>();
  const [result, setResult] = useState<ImportResult>();
  const [error, setError] = useState<unknown>(null);
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function run(choice: Chosen[] | Promise<Chosen[]>): Promise<void> {
    running.current = new AbortController();
    const { signal } = running.current;
    setError(null);
    setProgress({ label: "Reading files", share: 0 });
    try {
      const chosen = await choice;
      const body = await pack(chosen, signal, (done) =>
        setProgress({
          label: `Reading ${counted(chosen.length, "file")}`,
          share: (PACKED * done) / chosen.length,
        }),
      );
      setProgress({ label: "Uploading", share: PACKED });
      const imported = await sendImport(api, { driveId, parentId }, { body, signal }, (done, total) =>
        setProgress({
          label: `Made ${done.toLocaleString("en")} of ${counted(total, "page")}`,
          share: SENT + ((1 - SENT) * done) / total,
        }),
      );
      setResult(imported);
      refresh(driveId);
    } catch (failure) {
      if (!signal.aborted) setError(failure);
    } finally {
      setProgress(undefined);
    }
  }

  const first = result?.pages[0];
  return (
    <Dialog
      title="Import"
      size="md"
      description={
        !result &&
        "Markdown with its images and links, an Obsidian vault, or an export from Notion or Coterie."
      }
      // A stray click outside must not throw away a long import: only Cancel stops one.
      onClose={progress ? () => {} : onClose}
    >
      {result ? (
        <ImportSummary result={result} />
      ) : progress ? (
        <ProgressBar {...progress} />
      ) : (
        <Chooser onChoose={run} />
      )}
      <FormError error={error} />
      {progress && (
        <DialogActions>
          <Button autoFocus onClick={() => running.current?.abort()}>
            Cancel
          </Button>
        </DialogActions>
      )}
      {first && (
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
          <Button
            autoFocus
            variant="primary"
            onClick={() => {
              onClose();
              openPage(first.id);
            }}
          >
            Open
          </Button>
        </DialogActions>
      )}
    </Dialog>
  );
}
