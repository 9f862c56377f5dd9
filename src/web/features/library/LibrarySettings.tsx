import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isProviderId, PROVIDER_NAMES } from "../../../shared/models.ts";
import type { Drive } from "../../../shared/pages.ts";
import { Button } from "../../ui/Button.tsx";
import { copyText } from "../../ui/CopyField.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Section } from "../../ui/Section.tsx";
import { Switch } from "../../ui/Switch.tsx";
import { toast } from "../../ui/toast.tsx";
import { describeChoice, type ModelStatus, modelStatusQuery } from "../models/queries.ts";
import { SourceSettings } from "../sources/SourceSettings.tsx";

interface Props {
  drive: Drive;
  onChange: (switches: Partial<Pick<Drive, "intelligence" | "agentEnabled">>) => void;
}

function Switches({ drive, status, onChange }: Props & { status: ModelStatus }): ReactNode {
  const { library, serverDefault, providers } = status;
  const connected = providers.some((provider) => provider.connected);
  const [provider, ...model] = library.embedding.inEffect?.split("/") ?? [];
  const embedder = isProviderId(provider) && `${model.join("/")} (${PROVIDER_NAMES[provider]})`;
  const intelligence = connected
    ? [
        `Sends a reduced copy of each image in this drive to ${describeChoice(library.vision, drive, serverDefault)}, which describes and tags it.`,
        embedder
          ? `Sends the text of its pages and files, and each search, to ${embedder}, to search by meaning. That includes restricted pages.`
          : "That includes restricted images. No embedding model is set, so no text is sent and search goes by words. An admin can set one under Settings, Models.",
      ].join(" ")
    : "No model is connected, so nothing is sent. Once one is, this drive's images go to it to be described, and its text to be searched by meaning.";
  const agent = connected
    ? `Sends each question, and the names and contents of the files that it finds, to ${describeChoice(library.agent, drive, serverDefault)}. It reads only what the asker can open.`
    : "Answers questions about this drive's files. With no model, the answer is a plain account of what search finds.";
  return (
    <div className="flex flex-col gap-4">
      <Switch
        label="Intelligence"
        hint={intelligence}
        checked={drive.intelligence}
        disabled={!drive.can.manage}
        onCheckedChange={(on) => onChange({ intelligence: on })}
      />
      <Switch
        label="Library agent"
        hint={`${agent}${drive.intelligence ? "" : " It needs intelligence on as well."}`}
        checked={drive.agentEnabled}
        disabled={!drive.can.manage}
        onCheckedChange={(on) => onChange({ agentEnabled: on })}
      />
    </div>
  );
}

function AskCall({ drive }: { drive: Drive }): ReactNode {
  const call = [
    `curl ${location.origin}/api/v1/workspaces/${drive.workspaceId}/buckets/${drive.id}/agent`,
    '-H "Authorization: Bearer $COTERIE_KEY"',
    '-H "Content-Type: application/json"',
    `-d '{"query":"find photos of sunsets"}'`,
  ].join(" \\\n  ");
  const copy = (): void => {
    copyText(call);
    toast("Command copied");
  };
  return (
    <Section
      title="Ask from a program"
      description="It needs both switches on, and an API key with the agent:run scope."
      action={<Button onClick={copy}>Copy</Button>}
    >
      <pre className="whitespace-pre-wrap break-all rounded-lg bg-subtle p-3 font-mono text-xs">{call}</pre>
    </Section>
  );
}

/** What a drive sends to models, where else its files come from, and how a program asks it. */
export function LibrarySettings({ drive, onChange }: Props): ReactNode {
  return (
    <div className="[&>section]:mb-6 [&>section:last-child]:mb-0">
      <Section
        title="Models"
        description="With both off, the library sends nothing to a model, and search goes by names, text and tags."
      >
        <Loaded query={useQuery(modelStatusQuery)}>
          {(status) => <Switches drive={drive} status={status} onChange={onChange} />}
        </Loaded>
      </Section>
      <SourceSettings drive={drive} />
      <AskCall drive={drive} />
    </div>
  );
}
