import { useQuery } from "@tanstack/react-query";
import { Mail } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { Checkbox, Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { Section } from "../../ui/Section.tsx";
import { toastError } from "../../ui/toast.tsx";
import { refresh } from "../pages/refresh.ts";
import { showSecret } from "./showSecret.tsx";

export function showInvite(workspaceId: string): void {
  const create = async (field: (name: string) => string): Promise<void> => {
    const { url } = await api("POST /api/workspace/{workspaceId}/invitations", {
      workspaceId,
      email: field("email") || null,
      role: field("admin") ? "admin" : "member",
    });
    refresh();
    showSecret(
      "Invitation link",
      "Send it to the person yourself. It works once, for a week, and is shown only now.",
      url,
    );
  };
  showDialog((close) => (
    <FormDialog
      title="Invite someone"
      description="You get a link to send them."
      action="Create link"
      onSubmit={create}
      onClose={close}
    >
      <Field label="Email" hint="Optional. If you give one, they join under that address.">
        <Input name="email" type="email" autoComplete="off" />
      </Field>
      <Checkbox
        name="admin"
        label="Make them an admin"
        hint="Admins manage people and models. They do not see into drives."
      />
    </FormDialog>
  ));
}

/** The invitations that have not been used, if there are any. */
export function Invitations({ workspaceId }: { workspaceId: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ["invitations", workspaceId],
    queryFn: () => api("GET /api/workspace/{workspaceId}/invitations", { workspaceId }),
  });
  if (!data?.items.length) return null;
  const revoke = (invitationId: string): Promise<void> =>
    api("DELETE /api/workspace/{workspaceId}/invitations/{invitationId}", { workspaceId, invitationId }).then(
      () => refresh(),
      toastError,
    );
  return (
    <Section title="Open invitations">
      <ul className="divide-y rounded-lg border">
        {data.items.map(({ id, email, role, expiresAt }) => (
          <li key={id} className="flex items-center gap-2.5 px-3 py-2.5">
            <Mail aria-hidden className="mx-2 text-muted" />
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{email ?? "Anyone with the link"}</p>
              <p className="text-muted text-xs">
                Expires <RelativeTime at={expiresAt} />
              </p>
            </div>
            {role === "admin" && <Badge>Admin</Badge>}
            <Button size="sm" onClick={() => revoke(id)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
