export const EXPORT_FILES = [
  "sessions",
  "events",
  "chat-messages",
  "groups",
  "survey-responses",
  "workspace-documents",
  "workspace-edits",
] as const;
export type ExportFile = (typeof EXPORT_FILES)[number];

export const EXPORT_FORMATS = ["csv", "json", "jsonl"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const exportName = (configId: string, file: ExportFile, format: ExportFormat): string =>
  `${configId}-${file}.${format}`;
