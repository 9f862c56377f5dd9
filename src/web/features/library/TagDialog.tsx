import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import type { LibraryItem } from "../../../shared/library.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { edited, inBatches, type LabelEdit, labelFiles } from "./changes.ts";
import { formatCount } from "./format.ts";
import { TagEditor } from "./TagEditor.tsx";

/** The tags of one file or many. Each change is made at once, to all of them. */
export function TagDialog({ files, onClose }: { files: LibraryItem[]; onClose: () => void }): ReactNode {
  const [edits, setEdits] = useState<LabelEdit[]>([]);
  // A selection holds its files as they were when they were selected.
  const { data: current = files } = useQuery({
    queryKey: ["tagged", useId()],
    gcTime: 0,
    queryFn: async () => {
      const all: LibraryItem[] = [];
      await inBatches(files, async (batch) => {
        all.push(...(await api("POST /api/files/metadata", { fileIds: batch.map(({ id }) => id) })).items);
      });
      return all;
    },
  });
  const counts = new Map<string, number>();
  for (const { file } of current)
    for (const tag of file ? edits.reduce(edited, file).tags : [])
      counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const tags = [...counts]
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b))
    .slice(0, LIMITS.labels.tags)
    .map(([tag, count]) => ({
      tag,
      note: count < files.length ? `on ${count.toLocaleString()}` : undefined,
    }));

  const apply = async (edit: LabelEdit): Promise<void> => {
    setEdits((all) => [...all, edit]);
    if (!(await labelFiles(files, edit))) setEdits((all) => all.filter((each) => each !== edit));
  };
  return (
    <Dialog
      title={`Tag ${files.length === 1 ? `“${files[0]?.title}”` : formatCount(files.length, "file")}`}
      onClose={onClose}
    >
      <div className="pb-40">
        <TagEditor driveId={files[0]?.driveId ?? ""} tags={tags} onChange={apply} />
      </div>
      <DialogActions>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
