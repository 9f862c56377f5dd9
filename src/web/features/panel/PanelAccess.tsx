import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Checkbox } from "../../ui/Field.tsx";
import { Section } from "../../ui/Section.tsx";
import { Switch } from "../../ui/Switch.tsx";
import { toastError } from "../../ui/toast.tsx";
import { useMe, useWorkspace } from "../account/useMe.ts";
import { useMembers } from "../sharing/members.ts";
import { accessQuery } from "./queries.ts";

/** Lets a workspace admin limit the agent panel to chosen members. Others are shown nothing. */
export function PanelAccess(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { user } = useMe();
  const members = useMembers().data ?? [];
  const query = accessQuery(workspaceId);
  const stored = useQuery(query).data?.memberIds;
  const save = useMutation({
    scope: { id: "panel access" },
    async mutationFn(memberIds: string[] | null): Promise<void> {
      await api("PUT /api/workspace/{workspaceId}/agent/access", { workspaceId, memberIds });
      await queryClient.invalidateQueries(query);
    },
    onError: toastError,
  });
  const chosen = save.isPending ? save.variables : stored;
  if (chosen === undefined) return null;
  return (
    <Section title="Agent panel" description="The Agent and History bar, at the bottom of every screen.">
      <Switch
        label="Only chosen members"
        hint="The others do not see the bar. Their conversations are kept."
        checked={chosen !== null}
        onCheckedChange={(limited) => save.mutate(limited ? [user.id] : null)}
      />
      {chosen && (
        <fieldset aria-label="Members who may use the panel" className="mt-4 flex flex-col gap-2.5">
          {members.map(({ id, name, email }) => (
            <Checkbox
              key={id}
              label={name}
              hint={email}
              checked={chosen.includes(id)}
              onChange={({ target }) =>
                save.mutate(target.checked ? [...chosen, id] : chosen.filter((one) => one !== id))
              }
            />
          ))}
        </fieldset>
      )}
    </Section>
  );
}
