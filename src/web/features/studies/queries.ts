import { queryOptions } from "@tanstack/react-query";
import type { Input } from "../../../shared/client.ts";
import type { Page } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";

/** Keyed by its drive, so that it is asked for again whenever the tree changes there. */
export const studyQuery = ({ id: studyId, driveId }: Page) =>
  queryOptions({
    queryKey: ["study", { driveId, studyId }],
    queryFn: () => api("GET /api/studies/{studyId}", { studyId }),
  });

export async function updateStudy(
  page: Page,
  changes: Omit<Input<"PATCH /api/studies/{studyId}">, "studyId">,
): Promise<void> {
  await api("PATCH /api/studies/{studyId}", { studyId: page.id, ...changes });
  await queryClient.invalidateQueries(studyQuery(page));
}

export async function publishStudy(page: Page): Promise<void> {
  await api("POST /api/studies/{studyId}/publish", { studyId: page.id });
  await queryClient.invalidateQueries(studyQuery(page));
}
