import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Automation, AutomationAction } from "../../../shared/automations.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { api } from "../../api.ts";
import { errorMessage } from "../../ui/errorMessage.ts";
import { Field, Input, Select, Textarea } from "../../ui/Field.tsx";
import { useSettled } from "../../ui/useSettled.ts";

type Choice = { id: string; title: string };

interface ChooserProps {
  label: string;
  hint: string;
  error: Error | null;
  choices: Choice[] | undefined;
  initial: Choice | undefined;
}

/** What has been chosen stays on offer, even if the list no longer has it. */
function Chooser({ label, hint, error, choices = [], initial }: ChooserProps): ReactNode {
  const [chosen, setChosen] = useState(initial);
  const all = chosen && !choices.some(({ id }) => id === chosen.id) ? [chosen, ...choices] : choices;
  return (
    <Field label={label} hint={hint} error={error ? errorMessage(error) : undefined}>
      <Select
        name="target"
        required
        value={chosen?.id ?? ""}
        onChange={({ target }) => setChosen(all.find(({ id }) => id === target.value))}
      >
        <option value="">Choose…</option>
        {all.map(({ id, title }) => (
          <option key={id} value={id}>
            {title}
          </option>
        ))}
      </Select>
    </Field>
  );
}

function FolderChooser({ driveId, initial }: { driveId: string; initial: Choice | undefined }): ReactNode {
  const [typed, setTyped] = useState("");
  const q = useSettled(typed.trim(), 200);
  const { results: limit } = LIMITS.search;
  const { data, error } = useQuery({
    queryKey: ["folders", driveId, q],
    queryFn: async () => (await api("GET /api/search", { driveId, q, type: "FOLDER", limit })).items,
    placeholderData: keepPreviousData,
  });
  const choices = data
    ?.map(({ id, path }) => ({ id, title: path.slice(1).replaceAll("/", " / ") }))
    .sort((a, b) => a.title.localeCompare(b.title));
  const hint =
    data?.length === 0 && !q
      ? "This drive has no folders yet."
      : "A file is never moved to where more people could open it.";
  return (
    <>
      {(typed || data?.length === limit) && (
        <Field label="Narrow the list of folders">
          <Input value={typed} onChange={({ target }) => setTyped(target.value)} />
        </Field>
      )}
      <Chooser label="Folder" {...{ hint, error, choices, initial }} />
    </>
  );
}

function AgentChooser({ initial }: { initial: Choice | undefined }): ReactNode {
  const { data, error } = useQuery({ queryKey: ["all agents"], queryFn: () => api("GET /api/agents") });
  const choices = data?.items.flatMap((agent) =>
    "id" in agent ? { id: agent.id, title: `${agent.title} (${agent.driveName})` } : [],
  );
  const hint =
    choices?.length === 0
      ? "There are no agents yet. Add an AI chat to a drive first."
      : "It works with your rights, and leaves undone what would need your approval.";
  return <Chooser label="Agent" {...{ hint, error, choices, initial }} />;
}

/** The action that a form with `ActionFields` describes. */
export function readAction(field: (name: string) => string): AutomationAction {
  if (field("type") === "move") return { type: "move", parentId: field("target") };
  if (field("type") === "ask") return { type: "ask", agentId: field("target"), prompt: field("prompt") };
  const tags = field("tags").split(/[,，、]/);
  return { type: "tag", tags: tags.filter((tag) => tag.trim()) };
}

export function ActionFields({ driveId, old }: { driveId: string; old?: Automation }): ReactNode {
  const [type, setType] = useState<string>(old?.action.type ?? "tag");
  const action = old?.action;
  const initial = (action?.type === type && old?.target) || undefined;
  return (
    <>
      <Field label="Then">
        <Select name="type" value={type} onChange={({ target }) => setType(target.value)}>
          <option value="tag">Tag it</option>
          <option value="move">Move it</option>
          <option value="ask">Ask an agent</option>
        </Select>
      </Field>
      {type === "tag" && (
        <Field label="Tags" hint="Separate them with commas.">
          <Input
            name="tags"
            required
            autoComplete="off"
            defaultValue={action?.type === "tag" ? action.tags.join(", ") : ""}
          />
        </Field>
      )}
      {type === "move" && <FolderChooser driveId={driveId} initial={initial} />}
      {type === "ask" && (
        <>
          <AgentChooser initial={initial} />
          <Field label="Request">
            <Textarea
              name="prompt"
              required
              rows={3}
              maxLength={LIMITS.automations.promptChars}
              placeholder="Add its total and due date to the Invoices page."
              defaultValue={action?.type === "ask" ? action.prompt : ""}
            />
          </Field>
        </>
      )}
    </>
  );
}
