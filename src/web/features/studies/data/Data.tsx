import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { EXPORT_FILES, type ExportFile } from "../../../../shared/studies/exports.ts";
import { buttonClass } from "../../../ui/Button.tsx";
import { Checkbox, Field, Select } from "../../../ui/Field.tsx";
import { Section } from "../../../ui/Section.tsx";
import type { TabProps } from "../tabs.ts";
import { DeleteParticipant } from "./DeleteParticipant.tsx";

const FORMATS = {
  CSV: "format=csv",
  "CSV for Excel": "format=csv&bom=true",
  JSON: "format=json",
  JSONL: "format=jsonl",
};

const ROWS: Record<ExportFile, string> = {
  sessions: "Each session, with its state and Prolific ids",
  events: "Each logged event",
  "chat-messages": "Each message, from people and agents",
  groups: "Each member of each group",
  "survey-responses": "Each submitted survey",
  "workspace-documents": "Each workspace as it is now",
  "workspace-edits": "Each change to a workspace, with its author",
};

/** Downloads are links, so that the browser streams them to disk and shows their progress. */
export default function Data({ page }: TabProps): ReactNode {
  const [format, setFormat] = useState(FORMATS.CSV);
  const [includeTest, setIncludeTest] = useState(false);
  const all = `/api/studies/${page.id}/export?${format}&includeTest=${includeTest}`;
  return (
    <div className="mx-auto w-full max-w-2xl px-4 pt-6 md:px-6">
      <Section
        title="Download"
        description="Everything recorded so far, unfinished sessions included."
        action={
          <a download href={all} className={buttonClass({ variant: "primary" })}>
            <Download aria-hidden /> Download all
          </a>
        }
      >
        <div className="mb-4 flex flex-wrap items-end gap-x-6 gap-y-3">
          <Field label="Format" className="w-44">
            <Select value={format} onChange={({ target }) => setFormat(target.value)}>
              {Object.entries(FORMATS).map(([label, value]) => (
                <option key={label} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
          <Checkbox
            label="Include test runs"
            hint="Previews and simulations, marked in a testRun column"
            checked={includeTest}
            onChange={({ target }) => setIncludeTest(target.checked)}
          />
        </div>
        <ul className="divide-y overflow-hidden rounded-lg border">
          {EXPORT_FILES.map((file) => (
            <li key={file}>
              <a
                download
                href={`${all}&file=${file}`}
                className="flex items-center gap-3 px-3 py-2 -outline-offset-2 hover:bg-hover"
              >
                <span className="flex flex-1 flex-wrap gap-x-3">
                  <span className="@xl:w-44 w-full font-medium">{file}</span>{" "}
                  <span className="text-muted">{ROWS[file]}</span>
                </span>
                <Download aria-hidden className="text-muted" />
              </a>
            </li>
          ))}
        </ul>
      </Section>
      <DeleteParticipant studyId={page.id} />
    </div>
  );
}
