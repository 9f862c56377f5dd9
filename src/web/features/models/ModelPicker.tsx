import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check, ChevronDown } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import {
  isProviderId,
  type ModelChoice,
  mergeChoices,
  type ProviderId,
  USUAL_EMBEDDER,
} from "../../../shared/models.ts";
import { CommandInput, CommandItem } from "../../ui/Command.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { Field, Select } from "../../ui/Field.tsx";
import { Popover } from "../../ui/Popover.tsx";
import { modelStatusQuery, useProviderModels } from "./queries.ts";

/** OpenRouter has hundreds of models; the rest are found by typing. */
const SHOWN = 100;

export interface Picked {
  aiProvider: ProviderId | null;
  aiModel: string | null;
}

interface ListProps {
  provider: string | null;
  value: string | null;
  /** The label of leaving the model unnamed. */
  unnamed: string;
  onPick: (aiModel: string | null) => void;
}

function ModelList({ provider, value, unnamed, onPick }: ListProps): ReactNode {
  const [typed, setTyped] = useState("");
  const { data, error, isFetching } = useProviderModels(provider);
  const wanted = typed.trim();
  const words = wanted.toLowerCase().split(/\s+/);
  const found = (data?.items ?? []).filter(({ id, name }) =>
    words.every((word) => `${id} ${name}`.toLowerCase().includes(word)),
  );
  const item = (id: string | null, label: string): ReactNode => (
    <CommandItem key={`model:${id}`} value={`model:${id}`} onSelect={() => onPick(id)}>
      <span className="min-w-0 flex-1 truncate">{label}</span>
      {id === value && <Check aria-hidden className="text-accent" />}
    </CommandItem>
  );
  return (
    <Command label="Find a model" shouldFilter={false}>
      <CommandInput
        placeholder={provider ? "Find or type a model" : "Type a model’s name"}
        maxLength={200}
        busy={isFetching}
        value={typed}
        onValueChange={setTyped}
      />
      {error && <p className="border-b px-3.5 py-2 text-danger text-xs">{errorMessage(error)}</p>}
      {/* A dialog underneath would otherwise swallow the wheel. */}
      <Command.List className="max-h-64 overflow-y-auto p-1" onWheel={(event) => event.stopPropagation()}>
        {!wanted && item(null, unnamed)}
        {found.slice(0, SHOWN).map(({ id }) => item(id, id))}
        {wanted && !found.some(({ id }) => id === wanted) && item(wanted, `Use “${wanted}”`)}
      </Command.List>
    </Command>
  );
}

interface Props {
  value: ModelChoice;
  onChange: (picked: Picked) => void;
  /** What applies when nothing is chosen here, and whose it is. Without it a provider must be chosen. */
  fallback?: { label: string; choices: (ModelChoice | undefined)[] };
  disabled?: boolean;
  /** For an embedding model, which is typed, since providers list their chat models. */
  embedding?: boolean;
}

/** A connected provider and one of its models, which may also be typed. */
export function ModelPicker({ value, onChange, fallback, disabled, embedding }: Props): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  const providers = useQuery(modelStatusQuery).data?.providers ?? [];
  const below = fallback?.choices ?? [];
  const effective = mergeChoices([{ aiProvider: value.aiProvider }, ...below]);
  const provider = providers.find((known) => known.id === effective.aiProvider);
  const usual = useProviderModels(
    provider?.connected && !effective.aiModel && !embedding ? provider.id : null,
  ).data?.usual;
  const implied = effective.aiModel ?? (embedding && provider ? USUAL_EMBEDDER[provider.id] : usual);
  const unnamed = implied ? `Default: ${implied}` : embedding ? "None" : "Default";
  const inherited = providers.find((known) => known.id === mergeChoices(below).aiProvider);
  return (
    <div className="grid gap-3 sm:grid-cols-2">
      <Field
        label="Provider"
        error={provider && !provider.connected ? `${provider.name} is not connected.` : undefined}
      >
        <Select
          value={value.aiProvider ?? ""}
          disabled={disabled}
          onChange={({ target }) =>
            onChange({ aiProvider: isProviderId(target.value) ? target.value : null, aiModel: null })
          }
        >
          {fallback && (
            <option value="">{inherited ? `${fallback.label}: ${inherited.name}` : fallback.label}</option>
          )}
          {providers
            .filter(
              (known) =>
                (known.connected && !(embedding && known.id === "anthropic")) ||
                known.id === value.aiProvider,
            )
            .map((known) => (
              <option key={known.id} value={known.id}>
                {known.name}
              </option>
            ))}
        </Select>
      </Field>
      <div className="flex min-w-0 flex-col gap-1.5">
        <span id={id} className="font-medium">
          Model
        </span>
        <Popover
          label="Models"
          align="start"
          className="w-80"
          open={open}
          onOpenChange={setOpen}
          trigger={
            <button
              type="button"
              aria-labelledby={`${id} ${id}-value`}
              disabled={disabled || !provider}
              className="flex h-8 items-center gap-1 rounded-md border bg-canvas pr-2 pl-2.5 text-left -outline-offset-1 disabled:opacity-60 max-md:text-base"
            >
              <span id={`${id}-value`} className="min-w-0 flex-1 truncate">
                {value.aiModel ?? unnamed}
              </span>
              <ChevronDown aria-hidden className="text-muted" />
            </button>
          }
        >
          <ModelList
            provider={embedding ? null : effective.aiProvider}
            value={value.aiModel ?? null}
            unnamed={unnamed}
            onPick={(aiModel) => {
              setOpen(false);
              // A model belongs to its provider, so naming one fixes both.
              onChange({ aiProvider: aiModel || value.aiProvider ? (provider?.id ?? null) : null, aiModel });
            }}
          />
        </Popover>
      </div>
    </div>
  );
}
