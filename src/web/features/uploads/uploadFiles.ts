import { counted, isLeftOut, isLitter } from "../../../shared/transfer.ts";
import { toast } from "../../ui/toast.tsx";
import type { Place } from "../pages/queries.ts";
import { type Chosen, fromPicker } from "../transfer/chosen.ts";
import { enqueue } from "./queue.ts";

export function uploadChosen({ driveId, parentId }: Place, chosen: Chosen[]): void {
  const hidden = chosen.filter(({ name }) => name.split("/").some(isLeftOut));
  const left = new Set(hidden);
  const files = chosen.flatMap((entry) =>
    entry.input instanceof File && !left.has(entry) ? { path: entry.name, file: entry.input } : [],
  );
  if (hidden.length > 0)
    toast(`Left out ${counted(hidden.length, "hidden item")}, such as “${hidden[0]?.name}”.`);
  else if (files.length === 0) toast("There are no files in that to upload.");
  enqueue({ driveId, parentId }, files);
}

/** Uploads files, with their folders if a folder was picked. They show in the tray wherever the person goes. */
export function uploadFiles({ driveId, parentId }: Place, picked: Iterable<File>): void {
  const files = [...picked].filter(({ name }) => !isLitter(name));
  if (files.some((file) => file.webkitRelativePath)) uploadChosen({ driveId, parentId }, fromPicker(files));
  else
    enqueue(
      { driveId, parentId },
      files.map((file) => ({ path: file.name, file })),
    );
}
