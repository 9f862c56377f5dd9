import { type ReactNode, useState } from "react";
import { CapScope, type UsageReport, type UsageSpender } from "../../../shared/usage.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { showDialog } from "../../ui/dialogs.tsx";
import { Field, Input, Select } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";

export const figure = (count: number): string => count.toLocaleString("en");

const refresh = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["usage"] });

/** Commas and spaces are taken only between thousands, since "1,5" means something else in much of the world. */
function readTokens(text: string): number | null {
  if (!text.trim()) return null;
  if (!/^(\d+|\d{1,3}([, ]\d{3})+)$/.test(text.trim()))
    throw new Error(`“${text}” is not a whole number of tokens, like 500,000.`);
  return Number(text.replace(/\D/g, ""));
}

function TokensInput({
  name,
  cap,
  required,
}: {
  name: string;
  cap: number | null;
  required?: boolean;
}): ReactNode {
  return (
    <Input
      name={name}
      inputMode="numeric"
      autoComplete="off"
      placeholder={required ? undefined : "No cap"}
      defaultValue={cap === null ? "" : figure(cap)}
      required={required}
    />
  );
}

const DEFAULTS: Record<CapScope, { label: string; hint: string }> = {
  workspace: { label: "The whole workspace", hint: "Covers everything, indexing too." },
  member: { label: "Each member", hint: "Unless they have a cap of their own." },
  agent: { label: "Each agent", hint: "The library agent and each study count as one." },
};

export function showCaps(caps: UsageReport["caps"]): void {
  const save = async (field: (name: string) => string): Promise<void> => {
    const wanted = CapScope.options.map((scope) => ({ scope, tokens: readTokens(field(scope)) }));
    for (const cap of wanted)
      if (cap.tokens !== caps[cap.scope]) await api("PUT /api/usage/caps/{scope}", cap);
    await refresh();
  };
  showDialog((close) => (
    <FormDialog title="Tokens a day" action="Save caps" onSubmit={save} onClose={close}>
      {CapScope.options.map((scope) => (
        <Field key={scope} {...DEFAULTS[scope]}>
          <TokensInput name={scope} cap={caps[scope]} />
        </Field>
      ))}
    </FormDialog>
  ));
}

interface OwnCapProps {
  scope: "member" | "agent";
  spender: UsageSpender;
  usual: number | null;
  onClose(): void;
}

export function OwnCapDialog({ scope, spender, usual, onClose }: OwnCapProps): ReactNode {
  const { id, name, cap, ownCap } = spender;
  const [kind, setKind] = useState(ownCap && cap === null ? "none" : "own");
  const save = async (field: (name: string) => string): Promise<void> => {
    if (kind === "default") await api("DELETE /api/usage/caps/{scope}", { scope, id });
    else {
      const tokens = kind === "own" ? readTokens(field("tokens")) : null;
      await api("PUT /api/usage/caps/{scope}", { scope, id, tokens });
    }
    await refresh();
  };
  return (
    <FormDialog title={`Cap for ${name ?? "this agent"}`} action="Save cap" onSubmit={save} onClose={onClose}>
      <Field label="Daily cap">
        <Select value={kind} onChange={(event) => setKind(event.target.value)}>
          <option value="own">A number of tokens</option>
          <option value="default">The default ({usual === null ? "no cap" : figure(usual)})</option>
          <option value="none">No cap</option>
        </Select>
      </Field>
      {kind === "own" && (
        <Field label="Tokens a day" hint="0 allows no call to a model.">
          <TokensInput name="tokens" cap={cap} required />
        </Field>
      )}
    </FormDialog>
  );
}
