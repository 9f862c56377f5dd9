import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleDashed, Ellipsis, Pencil, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ProviderId } from "../../../shared/models.ts";
import { api } from "../../api.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { Menu } from "../../ui/Menu.tsx";
import { toastError } from "../../ui/toast.tsx";
import { ProviderForm } from "./ProviderForm.tsx";
import { type ProviderStatus, refreshModels } from "./queries.ts";

const ABOUT: Record<ProviderId, string> = {
  anthropic: "Claude models",
  openai: "GPT models",
  google: "Gemini models",
  openrouter: "Many makers' models with one key",
  compatible: "Ollama, LM Studio, vLLM, llama.cpp and others",
};

async function disconnect({ id, name }: ProviderStatus): Promise<void> {
  const sure = await confirm({
    title: `Disconnect ${name}?`,
    description:
      "Its key is forgotten. Defaults that name it move to another connected provider, and agents and drives that name it stop answering until they are changed.",
    action: "Disconnect",
    danger: true,
  });
  if (sure) await api("DELETE /api/providers/{provider}", { provider: id }).then(refreshModels, toastError);
}

function describe({ id, connected, variable }: ProviderStatus, models: number | undefined): string {
  if (!connected) return ABOUT[id];
  const state = variable ? `Connected by ${variable}` : "Connected";
  return models === undefined
    ? state
    : `${state} · ${models} chat ${models === 1 ? "model" : "models"} found`;
}

interface Props {
  provider: ProviderStatus;
  manage: boolean;
  editing: boolean;
  onEdit: (editing: boolean) => void;
}

export function ProviderRow({ provider, manage, editing, onEdit }: Props): ReactNode {
  const [models, setModels] = useState<number>();
  const test = useMutation({
    mutationFn: () => api("POST /api/providers/{provider}/test", { provider: provider.id }),
    onSuccess: ({ items }) => setModels(items.length),
  });
  const problem = provider.problem ?? (test.error && provider.connected ? errorMessage(test.error) : null);
  const [Icon, tone] = problem
    ? [CircleAlert, "text-danger"]
    : provider.connected
      ? [CircleCheck, "text-success"]
      : [CircleDashed, "text-muted"];
  return (
    <li aria-label={provider.name} className="px-4 py-3">
      <div className="flex items-center gap-3">
        <Icon aria-hidden className={tone} />
        <div className="min-w-0 flex-1">
          <div className="font-medium">{provider.name}</div>
          <p role="status" className={`wrap-anywhere text-xs ${problem ? "text-danger" : "text-muted"}`}>
            {problem ?? describe(provider, models)}
          </p>
        </div>
        {manage && !editing && (
          <div className="flex items-center gap-1">
            {provider.connected ? (
              <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
                Test
              </Button>
            ) : (
              <Button size="sm" onClick={() => onEdit(true)}>
                Connect
              </Button>
            )}
            {provider.connected && !provider.variable && (
              <Menu
                align="end"
                items={[
                  { label: "Change key or address", icon: Pencil, onSelect: () => onEdit(true) },
                  { label: "Disconnect", icon: Unplug, danger: true, onSelect: () => disconnect(provider) },
                ]}
              >
                <IconButton icon={Ellipsis} label={`${provider.name} options`} />
              </Menu>
            )}
          </div>
        )}
      </div>
      {editing && (
        <ProviderForm
          provider={provider}
          onCancel={() => onEdit(false)}
          onConnected={(count) => {
            test.reset();
            setModels(count);
            onEdit(false);
          }}
        />
      )}
    </li>
  );
}
