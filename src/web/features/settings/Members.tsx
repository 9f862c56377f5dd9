import { Ellipsis, KeyRound, Shield, UserMinus, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Menu, type MenuEntry } from "../../ui/Menu.tsx";
import { Section } from "../../ui/Section.tsx";
import { toast, toastError } from "../../ui/toast.tsx";
import { useMe, useWorkspace } from "../account/useMe.ts";
import { refresh } from "../pages/refresh.ts";
import { PanelAccess } from "../panel/PanelAccess.tsx";
import { type Member, useMembers } from "../sharing/members.ts";
import { Person } from "../sharing/Person.tsx";
import { Invitations, showInvite } from "./Invitations.tsx";
import { showSecret } from "./showSecret.tsx";

function memberMenu(workspaceId: string, { id: userId, name, role }: Member, isSelf: boolean): MenuEntry[] {
  const target = { workspaceId, userId };
  const toggleAdmin = (): Promise<unknown> =>
    api("PATCH /api/workspace/{workspaceId}/members/{userId}", {
      ...target,
      role: role === "admin" ? "member" : "admin",
    });
  const resetLink = async (): Promise<void> => {
    const { url } = await api("POST /api/workspace/{workspaceId}/members/{userId}/reset-link", target);
    showSecret(
      "Password reset link",
      `Send it to ${name} only: whoever opens it gets their account. It works once, for a day.`,
      url,
    );
  };
  const remove = async (): Promise<void> => {
    const description =
      "They are signed out at once, and their API keys stop working. What they wrote stays.";
    if (await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true }))
      await api("DELETE /api/workspace/{workspaceId}/members/{userId}", target);
  };
  const run = (action: () => Promise<unknown>) => () => action().then(() => refresh(), toastError);
  return [
    { label: role === "admin" ? "Make a member" : "Make an admin", icon: Shield, onSelect: run(toggleAdmin) },
    !isSelf && { label: "Create password reset link", icon: KeyRound, onSelect: run(resetLink) },
    "separator",
    !isSelf && { label: "Remove from workspace", icon: UserMinus, danger: true, onSelect: run(remove) },
  ];
}

export function Members(): ReactNode {
  const { user } = useMe();
  const { id: workspaceId, name, role } = useWorkspace();
  const members = useMembers();
  const admin = role === "admin";
  const rename = async (field: (name: string) => string): Promise<void> => {
    await api("PATCH /api/workspace/{workspaceId}", { workspaceId, name: field("name") });
    refresh();
    toast("Workspace renamed");
  };
  return (
    <>
      <Section
        title="Members"
        description={
          admin
            ? "Members see the drives that are shared with them."
            : "An admin can invite or remove people."
        }
        action={
          admin && (
            <Button variant="primary" icon={UserPlus} onClick={() => showInvite(workspaceId)}>
              Invite
            </Button>
          )
        }
      >
        <Loaded query={members}>
          {(items) => (
            <ul className="divide-y rounded-lg border">
              {items.map((member) => (
                <li key={member.id} className="flex items-center gap-2 px-3 py-2.5">
                  <Person userId={member.id} name={member.name} email={member.email} />
                  {member.role === "admin" && <Badge>Admin</Badge>}
                  {admin && (
                    <Menu align="end" items={memberMenu(workspaceId, member, member.id === user.id)}>
                      <IconButton icon={Ellipsis} label={`Actions for ${member.name}`} />
                    </Menu>
                  )}
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
      {admin && <Invitations workspaceId={workspaceId} />}
      <PanelAccess />
      {admin && (
        <Section title="Workspace">
          <Form className="max-w-sm" onSubmit={rename} action="Rename workspace">
            <Field label="Workspace name">
              <Input name="name" defaultValue={name} autoComplete="off" required />
            </Field>
          </Form>
        </Section>
      )}
    </>
  );
}
