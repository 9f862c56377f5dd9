import { type ReactNode, useState } from "react";
import type { Automation } from "../../../shared/automations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { Field, Input } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { refreshFiles } from "../pages/refresh.ts";
import { ActionFields, readAction } from "./ActionFields.tsx";
import { Preview } from "./Preview.tsx";

interface Props {
  bucketId: string;
  /** Absent for a new one. */
  old?: Automation;
  onClose: () => void;
}

export function AutomationDialog({ bucketId, old, onClose }: Props): ReactNode {
  const [query, setQuery] = useState(old?.query ?? "");
  const save = async (field: (name: string) => string): Promise<void> => {
    const settings = { name: field("name"), query, action: readAction(field) };
    await (old
      ? api("PATCH /api/automations/{automationId}", { automationId: old.id, ...settings })
      : api("POST /api/buckets/{bucketId}/automations", { bucketId, ...settings }));
    refreshFiles(bucketId);
  };
  return (
    <FormDialog
      title={old ? "Edit automation" : "New automation"}
      description={
        old ? "If you change what it matches or does, it runs with your rights." : "It runs with your rights."
      }
      size="md"
      action={old ? "Save" : "Create automation"}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="name" required autoComplete="off" placeholder="File invoices" defaultValue={old?.name} />
      </Field>
      <Field label="When a new file matches">
        <Input
          autoComplete="off"
          maxLength={LIMITS.search.queryChars}
          placeholder="Any file, or a search such as “PDFs about invoices”"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
      </Field>
      <Preview bucketId={bucketId} query={query} />
      <ActionFields driveId={bucketId} old={old} />
    </FormDialog>
  );
}
