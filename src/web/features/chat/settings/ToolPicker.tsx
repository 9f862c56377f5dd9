import type { ReactNode } from "react";
import type { AgentConfig, AgentTool } from "../../../../shared/agents.ts";
import { Checkbox } from "../../../ui/Field.tsx";
import { Switch } from "../../../ui/Switch.tsx";
import { toast } from "../../../ui/toast.tsx";
import { toolLabel } from "../Activity.tsx";

interface Props {
  tools: AgentTool[];
  config: AgentConfig;
  onChange: (enabledTools: string[]) => void;
}

/** The tools by group. An empty list stands for all of the role's, so the last one cannot be taken off. */
export function ToolPicker({ tools, config: { role, enabledTools }, onChange }: Props): ReactNode {
  const all = enabledTools.length === 0;
  const ofRole = tools.filter(({ roles }) => roles.includes(role)).map(({ name }) => name);
  const chosen = all ? ofRole : enabledTools.filter((name) => ofRole.includes(name));
  const toggle = (name: string, on: boolean): void => {
    const next = on ? [...chosen, name] : chosen.filter((other) => other !== name);
    if (next.length > 0) onChange(next);
    else toast("Keep at least one tool.");
  };
  return (
    <div className="flex flex-col gap-3">
      <Switch
        label="All of the role's tools"
        hint={`It can use ${chosen.length} of ${tools.length} tools. Greyed ones are outside its role.`}
        checked={all}
        onCheckedChange={(on) => onChange(on ? [] : ofRole)}
      />
      <div className="gap-4 rounded-lg border px-3 pt-3 sm:columns-2">
        {[...new Set(tools.map(({ group }) => group))].map((group) => (
          <fieldset key={group} className="flex break-inside-avoid flex-col gap-1 pb-3">
            <legend className="mb-1 font-medium text-muted text-xs">
              {toolLabel(group)}
              {group === "destructive" && " (asks first)"}
            </legend>
            {tools
              .filter((tool) => tool.group === group)
              .map(({ name, description }) => (
                <Checkbox
                  key={name}
                  label={<span title={description}>{toolLabel(name)}</span>}
                  className={ofRole.includes(name) ? undefined : "opacity-50"}
                  disabled={!ofRole.includes(name)}
                  checked={chosen.includes(name)}
                  onChange={({ target }) => toggle(name, target.checked)}
                />
              ))}
          </fieldset>
        ))}
      </div>
    </div>
  );
}
