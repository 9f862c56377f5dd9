import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { AuthScreen } from "./AuthScreen.tsx";
import { authStatusQuery, SignInMethods } from "./SignInMethods.tsx";
import { enter } from "./session.ts";

export function SignIn(): ReactNode {
  const { next, problem } = useSearch({ from: "/sign-in" });
  const status = useQuery(authStatusQuery);
  if (status.isPending) return null;
  if (status.data?.needsSetup)
    return (
      <AuthScreen title="Coterie is almost ready" description="Nobody has an account here yet.">
        <p>
          Open the <strong>set-up link</strong> that the server printed in its terminal or log when it
          started. It creates the first admin.
        </p>
        <p className="mt-3 text-muted">If the link is lost, restart the server to get a new one.</p>
      </AuthScreen>
    );
  const { sso, passwords = true } = status.data ?? {};
  return (
    <AuthScreen title="Sign in to Coterie">
      <SignInMethods label={sso} start={{ next }} problem={problem}>
        {passwords && (
          <Form
            onSubmit={async (field) => {
              await api("POST /api/auth/sign-in/email", {
                email: field("email"),
                password: field("password"),
              });
              enter(next);
            }}
            action={(busy) => (
              <Button type="submit" variant="primary" busy={busy}>
                Sign in
              </Button>
            )}
          >
            <Field label="Email">
              <Input name="email" type="email" autoComplete="username" required autoFocus={!sso} />
            </Field>
            <Field label="Password">
              <Input name="password" type="password" autoComplete="current-password" required />
            </Field>
          </Form>
        )}
      </SignInMethods>
      <p className="mt-5 text-center text-muted text-xs">
        {passwords ? "No account, or forgot your password?" : "No account?"} Ask a workspace admin for a link.
      </p>
    </AuthScreen>
  );
}
