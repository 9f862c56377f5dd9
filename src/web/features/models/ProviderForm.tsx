import { type ReactNode, useState } from "react";
import type { ProviderId } from "../../../shared/models.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { type ProviderStatus, refreshModels } from "./queries.ts";

const KEY_PAGES: Partial<Record<ProviderId, string>> = {
  anthropic: "https://console.anthropic.com/settings/keys",
  openai: "https://platform.openai.com/api-keys",
  google: "https://aistudio.google.com/apikey",
  openrouter: "https://openrouter.ai/settings/keys",
};

interface Props {
  provider: ProviderStatus;
  /** Given the number of models found. */
  onConnected: (models: number) => void;
  onCancel: () => void;
}

export function ProviderForm({ provider, onConnected, onCancel }: Props): ReactNode {
  const local = provider.id === "compatible";
  const [showUrl, setShowUrl] = useState(local || provider.connected);
  const keyPage = KEY_PAGES[provider.id];
  const connect = async (field: (name: string) => string): Promise<void> => {
    const { items } = await api("PUT /api/providers/{provider}", {
      provider: provider.id,
      apiKey: field("apiKey") || (provider.hasKey ? undefined : ""),
      baseUrl: showUrl ? field("baseUrl") : undefined,
    });
    await refreshModels();
    onConnected(items.length);
  };
  const address = showUrl && (
    <Field
      label="Base URL"
      hint={
        local
          ? "As Coterie's server reaches it. Ollama listens on port 11434, LM Studio on 1234."
          : "For a proxy or gateway. Leave it empty for the usual address."
      }
    >
      <Input
        name="baseUrl"
        inputMode="url"
        spellCheck={false}
        autoCapitalize="none"
        autoFocus={local}
        required={local}
        defaultValue={provider.baseUrl ?? ""}
        placeholder={local ? "http://localhost:11434/v1" : undefined}
      />
    </Field>
  );
  return (
    <Form
      className="pt-3"
      onSubmit={connect}
      action={(busy) => (
        <div className="flex flex-wrap gap-2">
          <Button type="submit" variant="primary" busy={busy}>
            Test and save
          </Button>
          <Button onClick={onCancel}>Cancel</Button>
          {!showUrl && (
            <Button variant="ghost" className="ml-auto" onClick={() => setShowUrl(true)}>
              Use another address
            </Button>
          )}
        </div>
      )}
    >
      {local && address}
      <Field
        label={local ? "API key (if it needs one)" : "API key"}
        hint={
          <>
            Stored encrypted, and never shown again.{" "}
            {keyPage && (
              <a href={keyPage} target="_blank" rel="noreferrer" className="text-accent underline">
                Get a key
              </a>
            )}
          </>
        }
      >
        <Input
          name="apiKey"
          type="password"
          // Browsers ignore "off", and would fill in the member's own password.
          autoComplete="new-password"
          autoFocus={!local}
          required={!local && !provider.hasKey}
          placeholder={provider.hasKey ? "Leave empty to keep the stored key" : undefined}
        />
      </Field>
      {!local && address}
    </Form>
  );
}
