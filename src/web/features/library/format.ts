import {
  File,
  FileArchive,
  FileCode,
  FileSpreadsheet,
  FileText,
  FileType,
  Film,
  Image,
  type LucideIcon,
  Music,
  Presentation,
} from "lucide-react";
import type { FileKind, LibraryItem } from "../../../shared/library.ts";
import { PAGE_TYPES } from "../pages/pageTypes.tsx";

export const KINDS: Record<FileKind, { label: string; plural: string; icon: LucideIcon }> = {
  image: { label: "Image", plural: "Images", icon: Image },
  video: { label: "Video", plural: "Videos", icon: Film },
  audio: { label: "Audio", plural: "Audio", icon: Music },
  pdf: { label: "PDF", plural: "PDFs", icon: FileType },
  document: { label: "Document", plural: "Documents", icon: FileText },
  spreadsheet: { label: "Spreadsheet", plural: "Spreadsheets", icon: FileSpreadsheet },
  presentation: { label: "Presentation", plural: "Presentations", icon: Presentation },
  text: { label: "Text", plural: "Text", icon: FileText },
  code: { label: "Code", plural: "Code", icon: FileCode },
  archive: { label: "Archive", plural: "Archives", icon: FileArchive },
  other: { label: "File", plural: "Other", icon: File },
};

/** The name and icon of a file's kind, or of another page's type. */
export function lookOf({ type, file }: Pick<LibraryItem, "type"> & { file?: { kind: FileKind } }): {
  label: string;
  icon: LucideIcon;
} {
  return file ? KINDS[file.kind] : PAGE_TYPES[type];
}

const UNITS = ["B", "KB", "MB", "GB", "TB"];

/** "812 B", "1.4 MB", "230 GB". */
export function formatSize(bytes: number): string {
  let value = bytes;
  let unit = 0;
  for (; value >= 999.5 && unit < UNITS.length - 1; unit++) value /= 1024;
  return `${value.toLocaleString(undefined, { maximumFractionDigits: value < 10 ? 1 : 0 })} ${UNITS[unit]}`;
}

/** "1 file", "20,000 files". */
export const formatCount = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count.toLocaleString()} ${count === 1 ? noun : plural}`;

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const minute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const formatDate = (at: string): string => day.format(new Date(at));
export const formatTime = (at: string): string => minute.format(new Date(at));

/** "PNG" for "logo.png"; empty for a name without a short extension. */
export const extensionOf = (name: string): string =>
  /.\.([a-z\d]{1,6})$/i.exec(name)?.[1]?.toUpperCase() ?? "";

/** The folders above an item, as "Brand / Logos"; empty at the top of a drive. */
export const folderOf = ({ path, title }: Pick<LibraryItem, "path" | "title">): string =>
  path.slice(1, -title.length - 1).replaceAll("/", " / ");

/** "PNG · 1.4 MB" for a file, and "Folder" or the like for another page. */
export function captionOf(item: Pick<LibraryItem, "type" | "title" | "file">): string {
  const { label } = lookOf(item);
  return item.file ? `${extensionOf(item.title) || label} · ${formatSize(item.file.size)}` : label;
}
