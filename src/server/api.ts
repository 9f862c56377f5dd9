import type { z } from "zod";
import { keyOperations } from "./features/accounts/keys.ts";
import { linkOperations } from "./features/accounts/links.ts";
import { sessionOperations } from "./features/accounts/sessions.ts";
import { workspaceOperations } from "./features/accounts/workspace.ts";
import { agentOperations } from "./features/agents/operations.ts";
import { agentTools } from "./features/agents/tools.ts";
import { askOperations } from "./features/ask/operations.ts";
import { auditOperations } from "./features/audit/operations.ts";
import { automationOperations } from "./features/automations/operations.ts";
import { blockOperations } from "./features/blocks/operations.ts";
import { conversationOperations } from "./features/conversations/operations.ts";
import { runOperations } from "./features/conversations/run-operations.ts";
import { driveOperations } from "./features/drives/operations.ts";
import { indexingOperations } from "./features/extraction/operations.ts";
import { fileOperations } from "./features/files/operations.ts";
import { uploadOperations } from "./features/files/tus.ts";
import { versionOperations } from "./features/files/versions.ts";
import { historyOperations } from "./features/history/operations.ts";
import { bulkOperations } from "./features/hygiene/bulk-operations.ts";
import { suggestionOperations } from "./features/hygiene/suggestions.ts";
import { detailOperations } from "./features/library/details.ts";
import { libraryOperations } from "./features/library/operations.ts";
import { mediaOperations } from "./features/media/operations.ts";
import { modelOperations } from "./features/models/operations.ts";
import type { Operation } from "./features/operation.ts";
import { pageOperations } from "./features/pages/operations.ts";
import { restrictionOperations } from "./features/pages/restrictions.ts";
import { pageTools } from "./features/pages/tools.ts";
import { trashOperations } from "./features/pages/trash.ts";
import { panelOperations } from "./features/panel/operations.ts";
import { searchOperations } from "./features/search/operations.ts";
import { sourceOperations } from "./features/sources/operations.ts";
import { ssoOperations } from "./features/sso/operations.ts";
import { studyDataOperations } from "./features/studies/data/operations.ts";
import { participantOperations } from "./features/studies/flow/operations.ts";
import { monitorOperations } from "./features/studies/monitor/operations.ts";
import { studyOperations } from "./features/studies/operations.ts";
import { testRunOperations } from "./features/studies/test-runs.ts";
import { taskOperations } from "./features/tasks/operations.ts";
import { transferOperations } from "./features/transfer/operations.ts";
import { usageOperations } from "./features/usage/operations.ts";

const all = [
  ...sessionOperations,
  ...linkOperations,
  ...ssoOperations,
  ...keyOperations,
  ...workspaceOperations,
  ...driveOperations,
  ...pageOperations,
  ...pageTools,
  ...blockOperations,
  ...trashOperations,
  ...bulkOperations,
  ...restrictionOperations,
  ...historyOperations,
  ...taskOperations,
  ...studyOperations,
  ...searchOperations,
  ...modelOperations,
  ...usageOperations,
  ...fileOperations,
  ...versionOperations,
  ...uploadOperations,
  ...sourceOperations,
  ...libraryOperations,
  ...askOperations,
  ...detailOperations,
  ...suggestionOperations,
  ...automationOperations,
  ...indexingOperations,
  ...transferOperations,
  ...conversationOperations,
  ...runOperations,
  ...agentOperations,
  ...agentTools,
  ...participantOperations,
  ...testRunOperations,
  ...monitorOperations,
  ...mediaOperations,
  ...studyDataOperations,
  ...panelOperations,
  ...auditOperations,
] as const;

/** Everything that the product can do. */
export const operations: readonly Operation[] = all;

/** Each route's input and output, for the typed client. */
export type Api = {
  [O in (typeof all)[number] as O["route"]]: { input: z.input<O["input"]>; output: z.output<O["output"]> };
};
