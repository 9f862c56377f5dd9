import { Command } from "cmdk";
import { UserPlus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Grant, Role } from "../../../shared/pages.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { CommandInput, CommandItem } from "../../ui/Command.tsx";
import { Select } from "../../ui/Field.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Popover } from "../../ui/Popover.tsx";
import { useMe } from "../account/useMe.ts";
import { useMembers } from "./members.ts";
import { Person } from "./Person.tsx";

const ROLES: Record<Role, string> = { viewer: "Viewer", editor: "Editor", admin: "Admin" };

interface Props {
  grants: Grant[];
  /** Called with a person and their new role, or null to remove them. Without it the list is read-only. */
  onChange?: (person: Grant, role: Role | null) => void;
}

function AddPerson({ grants, onChange }: Required<Props>): ReactNode {
  const members = useMembers();
  const [open, setOpen] = useState(false);
  const listed = new Set(grants.map(({ userId }) => userId));
  return (
    <Popover
      label="Add a person"
      open={open}
      onOpenChange={setOpen}
      className="w-80"
      trigger={
        <Button size="sm" icon={UserPlus}>
          Add a person
        </Button>
      }
    >
      <Command label="Name or email">
        <CommandInput placeholder="Name or email" />
        <Loaded query={members}>
          {(all) => (
            // The dialog around it would otherwise block the wheel.
            <Command.List
              label="Members"
              className="max-h-64 overflow-y-auto p-1"
              onWheel={(event) => event.stopPropagation()}
            >
              <Command.Empty className="p-4 text-center text-muted">
                Nobody to add. An admin can invite people in Settings.
              </Command.Empty>
              {all
                .filter(({ id }) => !listed.has(id))
                .map(({ id, ...member }) => ({ ...member, userId: id }))
                .map((member) => (
                  <CommandItem
                    key={member.userId}
                    value={`${member.name} ${member.email}`}
                    onSelect={() => {
                      setOpen(false);
                      onChange({ ...member, role: "editor" }, "editor");
                    }}
                  >
                    <Person {...member} />
                  </CommandItem>
                ))}
            </Command.List>
          )}
        </Loaded>
      </Command>
    </Popover>
  );
}

/** The list that results from one call of `onChange`. */
export function withRole(grants: Grant[], person: Grant, role: Role | null): Grant[] {
  const at = grants.findIndex(({ userId }) => userId === person.userId);
  return grants.toSpliced(at < 0 ? grants.length : at, 1, ...(role ? [{ ...person, role }] : []));
}

/** The people with a role on a drive or a restricted page. Nobody changes their own. */
export function GrantList({ title, grants, onChange }: Props & { title: string }): ReactNode {
  const { user } = useMe();
  return (
    <div>
      <div className="mb-1 flex h-7 items-center justify-between">
        <h3 className="font-medium">{title}</h3>
        {onChange && <AddPerson grants={grants} onChange={onChange} />}
      </div>
      <ul aria-label={title}>
        {grants.map((grant) => (
          <li key={grant.userId} className="flex items-center gap-1 py-1.5">
            <Person {...grant} />
            {onChange && grant.userId !== user.id ? (
              <>
                <Select
                  aria-label={`Role of ${grant.name}`}
                  value={grant.role}
                  onChange={({ target }) => onChange(grant, target.value as Role)}
                >
                  {Object.entries(ROLES).map(([role, label]) => (
                    <option key={role} value={role}>
                      {label}
                    </option>
                  ))}
                </Select>
                <IconButton icon={X} label={`Remove ${grant.name}`} onClick={() => onChange(grant, null)} />
              </>
            ) : (
              <span className="text-muted">{ROLES[grant.role]}</span>
            )}
          </li>
        ))}
      </ul>
      {onChange && (
        <p className="mt-1 text-muted text-xs">
          Viewers read. Editors also write, move and trash. Admins also share.
        </p>
      )}
    </div>
  );
}
