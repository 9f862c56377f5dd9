import { z } from "zod";
import { Answer } from "../../../shared/library.ts";
import { notFound } from "../../platform/errors.ts";
import { requireDrive } from "../drives/queries.ts";
import { Id } from "../fields.ts";
import { type Context, operation } from "../operation.ts";
import { QueryText, UtcOffset } from "../search/operations.ts";
import { askBucket } from "./ask.ts";

const Question = z.object({
  workspaceId: Id,
  bucketId: Id,
  query: QueryText.trim().min(1, "must not be empty"),
  utcOffset: UtcOffset,
});

async function ask(
  context: Context,
  { workspaceId, bucketId, query, utcOffset }: z.infer<typeof Question>,
): Promise<Answer> {
  if ((await requireDrive(context, bucketId)).workspaceId !== workspaceId) notFound("drive");
  return askBucket(context, bucketId, query, utcOffset);
}

const asking = { group: "ask", effect: "read", input: Question, output: Answer, handler: ask } as const;

export const askOperations = [
  operation({
    ...asking,
    name: "ask_bucket",
    description:
      "Searches a bucket once, and sums up what was found, citing the files by number. The bucket needs intelligence and agentEnabled on.",
    route: "POST /api/v1/workspaces/{workspaceId}/buckets/{bucketId}/agent",
  }),
  operation({
    ...asking,
    name: "ask_bucket_in_session",
    description: "The same as ask_bucket, beside the other routes that the web app calls.",
    route: "POST /api/workspace/{workspaceId}/bucket/{bucketId}/agent",
  }),
] as const;
