import type { ReactNode } from "react";
import { PROVIDER_NAMES, type ProviderId } from "../../../shared/models.ts";
import type { Page } from "../../../shared/pages.ts";
import type { StudyDetails, StudyKeys } from "../../../shared/studies/configs.ts";
import { Checkbox, Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { updateStudy } from "./queries.ts";

const OFFERED: ProviderId[] = ["openai", "anthropic", "google", "openrouter"];

interface Props {
  page: Page;
  study: StudyDetails;
  onClose: () => void;
}

export function StudySettings({ page, study, onClose }: Props): ReactNode {
  const providers = [...new Set([...OFFERED, ...study.keys])];

  function save(field: (name: string) => string): Promise<void> {
    const keys: StudyKeys = {};
    for (const provider of providers) {
      if (field(provider).trim()) keys[provider] = field(provider);
      else if (field(`remove-${provider}`)) keys[provider] = null;
    }
    return updateStudy(page, {
      configId: field("configId").trim(),
      tokenCap: Number(field("tokenCap")),
      keys,
    });
  }

  return (
    <FormDialog size="md" title="Study settings" action="Save" onSubmit={save} onClose={onClose}>
      <Field
        label="Link name"
        hint={`Participants open ${study.url}. With another name, that link stops working.`}
      >
        <Input name="configId" required maxLength={64} defaultValue={study.configId} spellCheck={false} />
      </Field>
      <Field label="Token cap" hint="The most tokens that agents may spend for one participant.">
        <Input name="tokenCap" type="number" required min={1} defaultValue={study.tokenCap} />
      </Field>
      <div>
        <h3 className="font-medium">The study's own API keys</h3>
        <p className="text-muted text-xs">
          With none, its agents use the server's. Keys are stored encrypted and never shown again.
        </p>
      </div>
      <div className="grid gap-4 sm:grid-cols-2">
        {providers.map((provider) => {
          const isSet = study.keys.includes(provider);
          return (
            <div key={provider} className="flex flex-col gap-1.5">
              <Field label={`${PROVIDER_NAMES[provider]} key`}>
                <Input
                  name={provider}
                  type="password"
                  autoComplete="new-password"
                  placeholder={isSet ? "Saved. Type to replace it" : "None"}
                />
              </Field>
              {isSet && <Checkbox name={`remove-${provider}`} label="Remove it" />}
            </div>
          );
        })}
      </div>
    </FormDialog>
  );
}
