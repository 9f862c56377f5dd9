import type { ReactNode } from "react";
import type { Drive } from "../../../shared/pages.ts";
import { Field, Select } from "../../ui/Field.tsx";

interface Props {
  value: Drive["everyoneRole"];
  onChange: (role: Drive["everyoneRole"]) => void;
  disabled?: boolean;
}

export function EveryoneField({ value, onChange, disabled }: Props): ReactNode {
  return (
    <Field label="Who can open it">
      <Select
        value={value ?? ""}
        disabled={disabled}
        onChange={({ target }) => onChange((target.value || null) as Props["value"])}
      >
        <option value="">Only its members</option>
        <option value="viewer">Everyone in the workspace can view</option>
        <option value="editor">Everyone in the workspace can edit</option>
      </Select>
    </Field>
  );
}
