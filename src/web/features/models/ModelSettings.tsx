import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ProviderId } from "../../../shared/models.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Button } from "../../ui/Button.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { FormError } from "../../ui/states.tsx";
import { LibraryModels } from "./LibraryModels.tsx";
import { ModelPicker, type Picked } from "./ModelPicker.tsx";
import { ProviderRow } from "./ProviderRow.tsx";
import { type ModelStatus, modelStatusQuery } from "./queries.ts";

function Providers({ status }: { status: ModelStatus }): ReactNode {
  const [editing, setEditing] = useState<ProviderId>();
  const { manage } = status.can;
  const shown = status.providers.filter(({ connected }) => connected || manage);
  if (shown.length === 0)
    return <p className="rounded-lg border px-4 py-3 text-muted">No provider is connected yet.</p>;
  return (
    <ul className="divide-y rounded-lg border">
      {shown.map((provider) => (
        <ProviderRow
          key={provider.id}
          provider={provider}
          manage={manage}
          editing={editing === provider.id}
          onEdit={(on) => setEditing(on ? provider.id : undefined)}
        />
      ))}
    </ul>
  );
}

/** The member's own default, or the server's. It is saved as it is picked. */
function DefaultModel({ status, own }: { status: ModelStatus; own?: boolean }): ReactNode {
  const { serverDefault, userDefault, can } = status;
  const save = useMutation({
    scope: { id: "default-model" },
    mutationFn: (picked: Picked) => api(own ? "PUT /api/me/model" : "PUT /api/models/default", picked),
    onSuccess: (saved) => queryClient.setQueryData(modelStatusQuery.queryKey, saved),
  });
  return (
    <div className="flex flex-col gap-2">
      <ModelPicker
        value={save.isPending ? save.variables : own ? userDefault : serverDefault}
        fallback={own ? { label: "Workspace default", choices: [serverDefault] } : undefined}
        disabled={!own && (!can.manage || serverDefault.variable !== null)}
        onChange={save.mutate}
      />
      {!own && serverDefault.variable && (
        <p className={serverDefault.problem ? "text-danger text-xs" : "text-muted text-xs"}>
          {serverDefault.problem ?? `Set by ${serverDefault.variable} on the server.`}
        </p>
      )}
      <FormError error={save.error} />
    </div>
  );
}

/** Providers and default models. With `onDone` it is a step of the first run, which can be skipped. */
export default function ModelSettings({ onDone }: { onDone?: () => void }): ReactNode {
  return (
    <Loaded query={useQuery(modelStatusQuery)}>
      {(status) => {
        const ready = status.providers.some(({ connected }) => connected);
        if (onDone)
          return (
            <div className="flex flex-col gap-5">
              <Providers status={status} />
              {ready && <DefaultModel status={status} />}
              <Button variant={ready ? "primary" : "ghost"} className="self-end" onClick={onDone}>
                {ready ? "Continue" : "Skip for now"}
              </Button>
            </div>
          );
        return (
          <>
            <Section
              title="Providers"
              description={
                status.can.manage
                  ? "Agents send the pages that they read to the provider of their model."
                  : "A workspace admin connects these."
              }
            >
              <Providers status={status} />
            </Section>
            {ready && (
              <>
                <Section
                  title="Workspace default"
                  description="Used when the agent, its drive and the person asking name no model."
                >
                  <DefaultModel status={status} />
                </Section>
                <Section
                  title="Your default"
                  description="Answers you when neither the agent nor its drive names a model."
                >
                  <DefaultModel status={status} own />
                </Section>
                {status.can.manage && (
                  <Section title="File library" description="Used only in drives where intelligence is on.">
                    <LibraryModels status={status} />
                  </Section>
                )}
              </>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
