import {
  File,
  FileText,
  FlaskConical,
  Folder,
  HardDrive,
  ListTodo,
  type LucideIcon,
  Sparkles,
  UserRound,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Drive, PageType } from "../../../shared/pages.ts";

export const PAGE_TYPES: Record<PageType, { label: string; icon: LucideIcon; untitled: string }> = {
  DOCUMENT: { label: "Document", icon: FileText, untitled: "Untitled" },
  FOLDER: { label: "Folder", icon: Folder, untitled: "New folder" },
  AI_CHAT: { label: "AI Chat", icon: Sparkles, untitled: "AI Chat" },
  TASK_LIST: { label: "Task List", icon: ListTodo, untitled: "Tasks" },
  STUDY: { label: "Study", icon: FlaskConical, untitled: "New study" },
  FILE: { label: "File", icon: File, untitled: "File" },
};

export function PageIcon({ type }: { type: PageType }): ReactNode {
  const { icon: Icon } = PAGE_TYPES[type];
  return <Icon aria-hidden className="text-muted" />;
}

export function DriveIcon({ drive }: { drive: Drive }): ReactNode {
  const Icon = drive.personal ? UserRound : HardDrive;
  return <Icon aria-hidden className="text-muted" />;
}
