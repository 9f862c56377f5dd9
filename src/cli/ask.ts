import { withServer } from "./connection.ts";
import { print, printable, withProgress } from "./terminal.ts";

export async function askDrive(
  query: string,
  { drive, json }: { drive: string; json?: boolean },
): Promise<void> {
  const result = await withServer((api) =>
    withProgress(async (show) => {
      show("Searching");
      // A key that has only agent:run cannot look a drive up, but may always ask whose key it is.
      const { workspaces } = await api("GET /api/me");
      return api("POST /api/v1/workspaces/{workspaceId}/buckets/{bucketId}/agent", {
        workspaceId: workspaces[0]?.id ?? "",
        bucketId: drive,
        query,
        utcOffset: -new Date().getTimezoneOffset(),
      });
    }),
  );
  const files = result.files.map(({ path }, index) => `[${index + 1}] ${path}`);
  print(json, result, [...result.answer.split(/\r?\n/), ...(files.length > 0 ? ["", ...files] : [])]);
  if (result.note && !json) console.error(`coterie: ${printable(result.note)}`);
}
