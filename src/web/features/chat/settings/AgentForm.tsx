import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { AgentConfig, AgentRole, AgentTool } from "../../../../shared/agents.ts";
import type { Page } from "../../../../shared/pages.ts";
import { Button } from "../../../ui/Button.tsx";
import { Field, Textarea } from "../../../ui/Field.tsx";
import { Form } from "../../../ui/Form.tsx";
import { useDrive } from "../../drives/queries.ts";
import { ModelPicker, type Picked } from "../../models/ModelPicker.tsx";
import { describeChoice, modelStatusQuery } from "../../models/queries.ts";
import { ToolPicker } from "./ToolPicker.tsx";

const ROLES: { role: AgentRole; label: string; hint: string }[] = [
  { role: "PARTNER", label: "Partner", hint: "Reads, writes and consults other agents." },
  { role: "PLANNER", label: "Planner", hint: "Reads and advises. Changes nothing." },
  { role: "WRITER", label: "Writer", hint: "Writes and edits, with few words." },
];

export type Edits = Partial<AgentConfig & Picked>;

interface Props {
  page: Page;
  config: AgentConfig;
  tools: AgentTool[];
  onEdit: (edits: Edits) => void;
  onSave: () => Promise<void>;
  onCancel: () => void;
}

function AgentModel({ page, config, onEdit }: Pick<Props, "page" | "config" | "onEdit">): ReactNode {
  const drive = useDrive(page.driveId);
  const status = useQuery(modelStatusQuery).data;
  const choices = [drive, status?.userDefault, status?.serverDefault];
  const label = drive?.aiProvider
    ? "Drive default"
    : status?.userDefault.aiProvider
      ? "Your default"
      : "Workspace default";
  return (
    <div className="flex flex-col gap-1.5">
      <ModelPicker value={config} fallback={{ label, choices }} onChange={onEdit} />
      <p className="wrap-anywhere text-muted text-xs">
        Without a choice here it uses the drive's model, then the asker's, then the workspace's. For you that
        is {describeChoice(...choices)}.
      </p>
    </div>
  );
}

export function AgentForm({ page, config, tools, onEdit, onSave, onCancel }: Props): ReactNode {
  const { edit } = page.can;
  return (
    <Form
      onSubmit={onSave}
      action={(busy) =>
        edit ? (
          <div className="sticky -bottom-5 -mx-5 -mb-5 flex justify-end gap-2 rounded-b-lg border-t bg-raised px-5 py-3">
            <Button onClick={onCancel}>Cancel</Button>
            <Button type="submit" variant="primary" busy={busy}>
              Save
            </Button>
          </div>
        ) : (
          <p className="text-muted">Only an editor of this chat can change these.</p>
        )
      }
    >
      <Field
        label="System prompt"
        hint="What this agent is for, what it should know, and how it should answer."
      >
        <Textarea
          rows={5}
          readOnly={!edit}
          value={config.systemPrompt}
          placeholder="You review product specs. Be brief, and name the page that each point comes from."
          onChange={({ target }) => onEdit({ systemPrompt: target.value })}
        />
      </Field>
      <fieldset disabled={!edit} className="flex min-w-0 flex-col gap-4">
        <fieldset>
          <legend className="mb-1.5 font-medium">Role</legend>
          <div className="grid gap-2 sm:grid-cols-3">
            {ROLES.map(({ role, label, hint }) => (
              <label
                key={role}
                className="rounded-lg border px-3 py-2 has-enabled:cursor-pointer has-checked:border-accent has-checked:bg-accent-soft"
              >
                <span className="flex items-center justify-between font-medium">
                  {label}
                  <input
                    type="radio"
                    name="role"
                    className="accent-accent"
                    checked={config.role === role}
                    onChange={() => onEdit({ role })}
                  />
                </span>
                <span className="mt-0.5 block text-muted text-xs">{hint}</span>
              </label>
            ))}
          </div>
        </fieldset>
        <AgentModel page={page} config={config} onEdit={onEdit} />
        <ToolPicker tools={tools} config={config} onChange={(enabledTools) => onEdit({ enabledTools })} />
      </fieldset>
    </Form>
  );
}
