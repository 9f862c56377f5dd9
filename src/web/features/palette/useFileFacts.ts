import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { FileFacts } from "../../../shared/library.ts";
import type { PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";

/** What it takes to draw the files among these pages, by id, once it has come. */
export function useFileFacts(pages: Pick<PageSummary, "id" | "type">[]): Map<string, FileFacts> {
  const fileIds = pages.filter(({ type }) => type === "FILE").map(({ id }) => id);
  const { data } = useQuery({
    queryKey: ["file-facts", fileIds],
    queryFn: ({ signal }) => api("POST /api/files/metadata", { fileIds }, { signal }),
    enabled: fileIds.length > 0,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return new Map(data?.items.map(({ id, file }) => [id, file]));
}
