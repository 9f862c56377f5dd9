import { type ReactNode, useState } from "react";
import { LIMITS } from "../../shared/limits.ts";
import { errorMessage } from "../ui/errorMessage.ts";
import type { Account } from "./entry.ts";
import { Notice } from "./Notice.tsx";
import { CONTROL, PRIMARY, PROBLEM } from "./styles.ts";

export function SignIn({ onSubmit }: { onSubmit(account: Account): Promise<void> }): ReactNode {
  const [register, setRegister] = useState(true);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const submit = (form: FormData): void => {
    setBusy(true);
    onSubmit({ email: String(form.get("email")), password: String(form.get("password")), register })
      .catch((error: unknown) => setProblem(errorMessage(error)))
      .finally(() => setBusy(false));
  };
  return (
    <Notice title={register ? "Register to take part" : "Sign in to take part"}>
      <p className="text-muted">
        An account lets you come back to where you left off. It is for studies only.
      </p>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <label className="flex flex-col gap-1.5 font-medium">
          Email
          <input
            name="email"
            type="email"
            required
            autoComplete="email"
            className={`${CONTROL} font-normal`}
          />
        </label>
        <label className="flex flex-col gap-1.5 font-medium">
          Password
          <input
            name="password"
            type="password"
            required
            minLength={register ? LIMITS.passwordChars.min : undefined}
            autoComplete={register ? "new-password" : "current-password"}
            className={CONTROL}
          />
        </label>
        {problem && (
          <p role="alert" className={PROBLEM}>
            {problem}
          </p>
        )}
        <button type="submit" disabled={busy} className={PRIMARY}>
          {register ? "Register" : "Sign in"}
        </button>
      </form>
      <button type="button" className="min-h-11 text-accent underline" onClick={() => setRegister(!register)}>
        {register ? "I already have an account" : "I need an account"}
      </button>
    </Notice>
  );
}
