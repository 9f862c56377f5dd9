import type { ReactNode } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import { Field, Input } from "../../ui/Field.tsx";

export function NewPasswordField({ label }: { label: string }): ReactNode {
  const { min } = LIMITS.passwordChars;
  return (
    <Field label={label} hint={`At least ${min} characters.`}>
      <Input name="password" type="password" autoComplete="new-password" required minLength={min} />
    </Field>
  );
}
