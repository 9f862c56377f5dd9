import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { LIBRARY_USES, type LibraryUse } from "../../../shared/models.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { FormError } from "../../ui/states.tsx";
import { ModelPicker, type Picked } from "./ModelPicker.tsx";
import { type ModelStatus, modelStatusQuery } from "./queries.ts";

const WORDS: Record<LibraryUse, { title: string; purpose: string }> = {
  vision: { title: "Describing images", purpose: "It must take images. A new one describes them all again." },
  embedding: {
    title: "Searching by meaning",
    purpose: "An embedding model. A new one reads all text again.",
  },
  agent: { title: "Library agent", purpose: "Answers questions about files." },
};

function LibraryModel({ status, use }: { status: ModelStatus; use: LibraryUse }): ReactNode {
  const choice = status.library[use];
  const save = useMutation({
    scope: { id: "default-model" },
    mutationFn: (picked: Picked) => api("PUT /api/models/library/{use}", { use, ...picked }),
    onSuccess: (saved) => queryClient.setQueryData(modelStatusQuery.queryKey, saved),
  });
  const [embedder] = (!choice.aiProvider && status.library.embedding.inEffect?.split("/")) || [];
  const fallback =
    use === "embedding"
      ? { label: embedder || choice.aiProvider ? "Automatic" : "None", choices: [{ aiProvider: embedder }] }
      : { label: "Chat model", choices: [status.serverDefault] };
  return (
    <fieldset className="flex min-w-0 flex-col gap-2 rounded-lg border px-4 pt-2 pb-3">
      <legend className="px-1 font-medium">{WORDS[use].title}</legend>
      <ModelPicker
        value={save.isPending ? save.variables : choice}
        fallback={fallback}
        embedding={use === "embedding"}
        disabled={choice.variable !== null}
        onChange={save.mutate}
      />
      <p className={choice.problem ? "text-danger text-xs" : "text-muted text-xs"}>
        {choice.problem ??
          (choice.variable ? `Set by ${choice.variable} on the server.` : WORDS[use].purpose)}
      </p>
      <FormError error={save.error} />
    </fieldset>
  );
}

/** An admin's choice of the library's three models. Each is saved as it is picked. */
export function LibraryModels({ status }: { status: ModelStatus }): ReactNode {
  return (
    <div className="flex flex-col gap-4">
      {LIBRARY_USES.map((use) => (
        <LibraryModel key={use} status={status} use={use} />
      ))}
    </div>
  );
}
