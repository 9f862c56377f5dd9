import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Field, Input, Select } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Section } from "../../ui/Section.tsx";
import { toast } from "../../ui/toast.tsx";
import { NewPasswordField } from "../account/NewPasswordField.tsx";
import { setTheme, type Theme, theme } from "../account/theme.ts";
import { meQuery, useMe } from "../account/useMe.ts";

async function saveProfile(field: (name: string) => string): Promise<void> {
  await api("PATCH /api/me", { name: field("name") });
  await queryClient.invalidateQueries(meQuery);
  toast("Name saved");
}

async function changePassword(field: (name: string) => string, form: HTMLFormElement): Promise<void> {
  await api("POST /api/me/password", { currentPassword: field("current"), newPassword: field("password") });
  form.reset();
  toast("Password changed");
}

export function Account(): ReactNode {
  const { user, hasPassword } = useMe();
  return (
    <>
      <Section title="Profile" description={`You sign in as ${user.email}.`}>
        <Form className="max-w-sm" onSubmit={saveProfile} action="Save name">
          <Field label="Name" hint="Others see it on your cursor and your edits.">
            <Input name="name" defaultValue={user.name} autoComplete="name" required />
          </Field>
        </Form>
      </Section>
      <Section title="Appearance">
        <Field label="Theme" hint="For this browser." className="max-w-sm">
          <Select value={theme.use()} onChange={({ target }) => setTheme(target.value as Theme)}>
            <option value="system">Same as the system</option>
            <option value="light">Light</option>
            <option value="dark">Dark</option>
          </Select>
        </Field>
      </Section>
      {hasPassword === false ? (
        <Section title="Password">
          <p className="text-muted">
            You sign in through your identity provider, with no password here. For the command line, make a
            key under API keys and give it to <code>coterie login</code>.
          </p>
        </Section>
      ) : (
        <Section title="Password" description="Changing it signs you out everywhere else.">
          <Form className="max-w-sm" onSubmit={changePassword} action="Change password">
            <input hidden readOnly autoComplete="username" value={user.email} />
            <Field label="Current password">
              <Input name="current" type="password" autoComplete="current-password" required />
            </Field>
            <NewPasswordField label="New password" />
          </Form>
        </Section>
      )}
    </>
  );
}
