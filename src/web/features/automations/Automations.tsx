import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRight, Ellipsis, Pencil, Plus, Trash2, Workflow } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Automation } from "../../../shared/automations.ts";
import type { Drive } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { queryClient } from "../../queryClient.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { cx } from "../../ui/cx.ts";
import { showDialog } from "../../ui/dialogs.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { Switch } from "../../ui/Switch.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { toastError } from "../../ui/toast.tsx";
import { formatCount } from "../library/format.ts";
import { libraryQuery } from "../library/queries.ts";
import { AutomationDialog } from "./AutomationDialog.tsx";
import { RunLog } from "./RunLog.tsx";

const reload = (driveId: string): Promise<void> =>
  queryClient.invalidateQueries({ queryKey: ["library", { driveId }, "automations"] });

function edit(bucketId: string, old?: Automation): void {
  showDialog((close) => <AutomationDialog bucketId={bucketId} old={old} onClose={close} />);
}

async function remove({ id: automationId, name, bucketId }: Automation): Promise<void> {
  const description = "Its log goes too. What it has done to files stays.";
  if (!(await confirm({ title: `Delete “${name}”?`, description, action: "Delete", danger: true }))) return;
  await api("DELETE /api/automations/{automationId}", { automationId }).catch(toastError);
  await reload(bucketId);
}

function sentenceOf({ query, action, target }: Automation): string {
  const when = query ? `When a new file matches “${query}”` : "For every new file";
  if (action.type === "tag") return `${when}, tag it ${action.tags.map((tag) => `#${tag}`).join(" ")}`;
  if (action.type === "move")
    return `${when}, move it to ${target?.title ?? "a folder that you cannot open"}`;
  return `${when}, ask ${target?.title ?? "an agent that you cannot open"}: ${action.prompt}`;
}

function Row({ automation, canEdit }: { automation: Automation; canEdit: boolean }): ReactNode {
  const { id: automationId, bucketId, name, enabled, owner, problem, runs, lastRunAt } = automation;
  const [open, setOpen] = useState(false);
  const toggle = useMutation({
    mutationFn: (on: boolean) => api("PATCH /api/automations/{automationId}", { automationId, enabled: on }),
    onError: toastError,
    onSettled: () => reload(bucketId),
  });
  const menu = [
    { label: "Edit", icon: Pencil, onSelect: () => edit(bucketId, automation) },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => remove(automation) },
  ];
  return (
    <li aria-label={name} className="wrap-anywhere rounded-lg border">
      <div className="px-3 pt-2.5">
        <Switch
          label={name}
          hint={sentenceOf(automation)}
          checked={toggle.isPending ? toggle.variables : enabled}
          disabled={!canEdit}
          onCheckedChange={toggle.mutate}
        />
        {problem && (
          <p className="mt-2 rounded-md bg-warning-soft px-2 py-1 text-xs">It cannot run. {problem}</p>
        )}
      </div>
      <div className="flex items-center gap-2 py-1.5 pr-3 pl-1">
        <Button variant="ghost" size="sm" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight aria-hidden className={cx(open && "rotate-90")} />
          {formatCount(runs, "run")}
        </Button>
        <p className="min-w-0 flex-1 truncate text-muted text-xs">
          Runs as {owner.name}
          {lastRunAt && (
            <>
              {" · last ran "}
              <RelativeTime at={lastRunAt} />
            </>
          )}
        </p>
        {canEdit && (
          <Menu items={menu} align="end">
            <IconButton icon={Ellipsis} label={`Actions for ${name}`} />
          </Menu>
        )}
      </div>
      {open && (
        <div className="border-t">
          <RunLog automation={automation} />
        </div>
      )}
    </li>
  );
}

const ABOUT = "When a new file matches a search, tag it, move it or ask an agent about it.";

export default function Automations({ drive: { id: bucketId, can } }: { drive: Drive }): ReactNode {
  const automations = useQuery(
    libraryQuery(bucketId, ["automations"], () =>
      api("GET /api/buckets/{bucketId}/automations", { bucketId }),
    ),
  );
  const add = can.edit && (
    <Button variant="primary" icon={Plus} onClick={() => edit(bucketId)}>
      New automation
    </Button>
  );
  return (
    <Loaded query={automations}>
      {({ items }) =>
        items.length === 0 ? (
          <EmptyState icon={Workflow} title="No automations yet" description={ABOUT}>
            {add}
          </EmptyState>
        ) : (
          <section aria-label="Automations">
            <div className="mb-4 flex flex-wrap items-center justify-between gap-3">
              <p className="text-muted">{ABOUT}</p>
              {add}
            </div>
            <ul className="flex flex-col gap-2">
              {items.map((automation) => (
                <Row key={automation.id} automation={automation} canEdit={can.edit} />
              ))}
            </ul>
          </section>
        )
      }
    </Loaded>
  );
}
