import type { Suggestion, SuggestionTotal } from "../../../shared/hygiene.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { confirm } from "../../ui/confirm.tsx";
import { toast, toastError } from "../../ui/toast.tsx";
import { formatCount } from "../library/format.ts";
import { SUGGESTION_KINDS } from "./kinds.ts";

const reload = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["suggestions"] });

function offerUndo(message: string, undo: () => Promise<unknown>): void {
  toast(message, { action: { label: "Undo", onClick: () => undo().then(reload, toastError) } });
}

export async function apply({ id: suggestionId, kind }: Suggestion | SuggestionTotal): Promise<void> {
  await api("POST /api/suggestions/{suggestionId}/apply", { suggestionId }).then(({ trashed, fileIds }) => {
    const what = formatCount(trashed, ...SUGGESTION_KINDS[kind].noun);
    offerUndo(`Moved ${what} to the trash`, () => api("POST /api/files/restore", { fileIds }));
  }, toastError);
  await reload();
}

export async function applyAll(total: SuggestionTotal): Promise<void> {
  const { noun, caution } = SUGGESTION_KINDS[total.kind];
  const title = `Move ${formatCount(total.count, ...noun)} to the trash?`;
  if (!caution || (await confirm({ title, description: caution, action: "Move to trash", danger: true })))
    await apply(total);
}

export async function dismiss({ id: suggestionId }: Suggestion): Promise<void> {
  const set = (dismissed: boolean): Promise<unknown> =>
    api("POST /api/suggestions/{suggestionId}/dismiss", { suggestionId, dismissed });
  await set(true).then(() => offerUndo("Suggestion dismissed", () => set(false)), toastError);
  await reload();
}
