import type { ExportFile, ExportFormat } from "../../../../shared/studies/exports.ts";
import { csv, jsonArray, jsonLines, type Table } from "./formats.ts";
import {
  eventRows,
  groupRows,
  messageRows,
  type Rows,
  responseRows,
  type Selection,
  sessionRows,
} from "./rows.ts";
import { documentRows, editRows } from "./workspace-rows.ts";

const table = (rows: Rows, columns: string, spread: string[] = [], depth = 1): Table & { rows: Rows } => ({
  rows,
  columns: columns.split(" "),
  spread,
  depth,
});

const FILES: Record<ExportFile, Table & { rows: Rows }> = {
  sessions: table(
    sessionRows,
    "sessionId configId currentPageId status prolific.prolificPid prolific.studyId prolific.sessionId userId createdAt updatedAt endedAt",
    ["session_state", "prolific"],
  ),
  events: table(eventRows, "sessionId type pageId componentType componentId timestamp createdAt", ["data"]),
  "chat-messages": table(messageRows, "messageId groupId senderId senderType content createdAt"),
  groups: table(groupRows, "groupId sessionId poolId treatment matchedAt status"),
  "survey-responses": table(responseRows, "sessionId pageId componentId timestamp", ["data"], Infinity),
  "workspace-documents": table(documentRows, "groupId mode content updatedBy createdAt updatedAt", [
    "fields",
  ]),
  "workspace-edits": table(
    editRows,
    "groupId number timestamp author field position codePoint deleted inserted",
  ),
};

export interface Encoding {
  format: ExportFormat;
  bom: boolean;
  scratch: string;
}

/** One of a study's files, a piece at a time. It reads nothing until it is iterated. */
export async function* exportFile(
  selection: Selection,
  file: ExportFile,
  { format, bom, scratch }: Encoding,
): AsyncGenerator<Uint8Array> {
  const batches = FILES[file].rows(selection);
  const pieces =
    format === "csv"
      ? csv(batches, FILES[file], scratch)
      : format === "json"
        ? jsonArray(batches)
        : jsonLines(batches);
  let mark = bom && format === "csv" ? "\ufeff" : "";
  for await (const piece of pieces) {
    if (piece) yield Buffer.from(mark + piece);
    mark = "";
  }
}
