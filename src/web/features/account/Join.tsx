import { useQuery } from "@tanstack/react-query";
import { Link, useParams, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Output } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { Button, buttonClass } from "../../ui/Button.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { Field, Input } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { LoadingState } from "../../ui/states.tsx";
import { AuthScreen } from "./AuthScreen.tsx";
import { NewPasswordField } from "./NewPasswordField.tsx";
import { SignInMethods } from "./SignInMethods.tsx";
import { enter } from "./session.ts";

type OneTimeLink = Output<"GET /api/auth/links/{token}">;

function wording({ kind, workspaceName, sso }: OneTimeLink): {
  title: string;
  description: string;
  action: string;
} {
  if (kind === "setup")
    return {
      title: "Welcome to Coterie",
      description: "Name your workspace and create its first admin. You can invite others afterwards.",
      action: "Create workspace",
    };
  if (kind === "invite")
    return {
      title: `Join ${workspaceName}`,
      description: "You have been invited. Create your account to get started.",
      action: "Join workspace",
    };
  return {
    title: sso ? "Get back into your account" : "Choose a new password",
    description: "This signs you out everywhere else.",
    action: "Set password",
  };
}

/** Where every one-time link leads: first set-up, an invitation or a password reset. */
export function Join(): ReactNode {
  const { token } = useParams({ from: "/join/$token" });
  const { problem } = useSearch({ from: "/join/$token" });
  const { data: link, error } = useQuery({
    queryKey: ["link", token],
    queryFn: () => api("GET /api/auth/links/{token}", { token }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (error)
    return (
      <AuthScreen title="This link did not open">
        <p>{errorMessage(error)}</p>
        <Link to="/" className={`${buttonClass()} mt-4 w-full`}>
          Go to Coterie
        </Link>
      </AuthScreen>
    );
  if (!link) return <LoadingState />;

  const { title, description, action } = wording(link);
  const submit = async (field: (name: string) => string): Promise<void> => {
    const { startPageId } = await api("POST /api/auth/links/{token}", {
      token,
      name: field("name") || undefined,
      email: field("email") || undefined,
      workspaceName: field("workspaceName") || undefined,
      password: field("password"),
    });
    enter(link.kind === "setup" ? `/connect?page=${startPageId ?? ""}` : "/");
  };
  return (
    <AuthScreen title={title} description={description}>
      <SignInMethods label={link.sso} start={{ token }} problem={problem}>
        {link.passwords && (
          <Form
            onSubmit={submit}
            action={(busy) => (
              <Button type="submit" variant="primary" busy={busy}>
                {action}
              </Button>
            )}
          >
            {link.kind === "setup" && (
              <Field label="Workspace name">
                <Input
                  name="workspaceName"
                  autoComplete="organization"
                  placeholder="Your team or company"
                  required
                  autoFocus
                />
              </Field>
            )}
            {link.kind !== "reset" && (
              <Field label="Your name">
                <Input name="name" autoComplete="name" required autoFocus={link.kind === "invite"} />
              </Field>
            )}
            <Field label="Email">
              <Input
                name="email"
                type="email"
                autoComplete="username"
                required
                defaultValue={link.email ?? ""}
                readOnly={!!link.email}
              />
            </Field>
            <NewPasswordField label={link.kind === "reset" ? "New password" : "Password"} />
          </Form>
        )}
      </SignInMethods>
    </AuthScreen>
  );
}
