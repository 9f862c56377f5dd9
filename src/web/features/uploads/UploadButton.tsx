import { FileUp, FolderUp, Upload } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { Menu, type MenuAction } from "../../ui/Menu.tsx";
import type { Place } from "../pages/queries.ts";
import { uploadFiles } from "./uploadFiles.ts";

/** Opens the browser's picker, and uploads what is chosen. */
export function chooseUploads(place: Place, what: "files" | "folder"): void {
  const options = { type: "file", multiple: true, webkitdirectory: what === "folder" };
  const input = Object.assign(document.createElement("input"), options);
  input.onchange = () => uploadFiles(place, input.files ?? []);
  input.click();
}

export const uploadActions = (place: Place): MenuAction[] => [
  { label: "Upload files", icon: FileUp, onSelect: () => chooseUploads(place, "files") },
  { label: "Upload a folder", icon: FolderUp, onSelect: () => chooseUploads(place, "folder") },
];

type Props = { place: Place } & Pick<ComponentProps<typeof Button>, "variant" | "size" | "className">;

export function UploadButton({ place, ...look }: Props): ReactNode {
  return (
    <Menu align="end" items={uploadActions(place)}>
      <Button icon={Upload} {...look}>
        Upload
      </Button>
    </Menu>
  );
}
