import { queryOptions, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Input as RouteInput } from "../../../shared/client.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Button } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { Checkbox, Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { Section } from "../../ui/Section.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { toastError } from "../../ui/toast.tsx";
import { showSecret } from "./showSecret.tsx";

const SCOPES: { scope: RouteInput<"POST /api/keys">["scopes"][number]; hint: string }[] = [
  { scope: "read", hint: "Read and search pages and files." },
  { scope: "write", hint: "Create, edit and move them." },
  { scope: "delete", hint: "Trash and delete them." },
  { scope: "agent:run", hint: "Ask agents, which uses the workspace's models." },
];

const keysQuery = queryOptions({ queryKey: ["keys"], queryFn: () => api("GET /api/keys") });

export function ScopeFields({ initial }: { initial: string[] }): ReactNode {
  return (
    <fieldset className="flex flex-col gap-2.5">
      <legend className="mb-2 font-medium">Scopes</legend>
      {SCOPES.map(({ scope, hint }) => (
        <Checkbox
          key={scope}
          name={scope}
          label={scope}
          hint={hint}
          defaultChecked={initial.includes(scope)}
        />
      ))}
    </fieldset>
  );
}

/** Makes the key that a form with a `name` and `ScopeFields` describes, and gives its secret. */
export async function createKey(field: (name: string) => string): Promise<string> {
  const scopes = SCOPES.map(({ scope }) => scope).filter((scope) => field(scope));
  if (scopes.length === 0) throw new Error("Choose at least one scope.");
  const { key } = await api("POST /api/keys", { name: field("name"), scopes });
  void queryClient.invalidateQueries(keysQuery);
  return key;
}

async function create(field: (name: string) => string): Promise<void> {
  showSecret("Your new API key", "Copy it now. It is shown only this once.", await createKey(field));
}

function showNewKey(): void {
  showDialog((close) => (
    <FormDialog title="New API key" action="Create key" onSubmit={create} onClose={close}>
      <Field label="Name">
        <Input name="name" placeholder="What will use it" autoComplete="off" required />
      </Field>
      <ScopeFields initial={["read"]} />
    </FormDialog>
  ));
}

async function revoke(keyId: string, name: string): Promise<void> {
  const description = "Anything that uses this key stops working at once.";
  if (!(await confirm({ title: `Revoke “${name}”?`, description, action: "Revoke key", danger: true })))
    return;
  await api("DELETE /api/keys/{keyId}", { keyId }).catch(toastError);
  await queryClient.invalidateQueries(keysQuery);
}

export function ApiKeys(): ReactNode {
  const keys = useQuery(keysQuery);
  return (
    <Section
      title="API keys"
      description={
        <>
          A key acts as you, within its scopes. See the{" "}
          <a href="/api/docs" target="_blank" rel="noreferrer" className="text-accent underline">
            API reference
          </a>
          .
        </>
      }
      action={
        <Button variant="primary" icon={Plus} onClick={showNewKey}>
          New key
        </Button>
      }
    >
      <Loaded query={keys}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState
              icon={KeyRound}
              title="No keys yet"
              description="Create one for a script or the command line."
            />
          ) : (
            <ul className="divide-y rounded-lg border">
              {items.map(({ id, name, scopes, createdAt }) => (
                <li key={id} className="flex items-center gap-3 px-3 py-2.5">
                  <div className="min-w-0 flex-1">
                    <p className="truncate font-medium">{name}</p>
                    <p className="mt-1 flex flex-wrap items-center gap-1 text-muted text-xs">
                      {scopes.map((scope) => (
                        <Badge key={scope}>{scope}</Badge>
                      ))}
                      <span className="ml-1">
                        Created <RelativeTime at={createdAt} />
                      </span>
                    </p>
                  </div>
                  <Button size="sm" onClick={() => revoke(id, name)}>
                    Revoke
                  </Button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
