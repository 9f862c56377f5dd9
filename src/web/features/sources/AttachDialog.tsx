import { type ReactNode, useState } from "react";
import type { SourceLocation } from "../../../shared/sources.ts";
import { api } from "../../api.ts";
import { Field, Input, Select } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";

type Fields = (name: string) => string;

export const keysOf = (field: Fields): { accessKeyId: string; secretAccessKey: string } | undefined =>
  field("accessKeyId") || field("secretAccessKey")
    ? { accessKeyId: field("accessKeyId"), secretAccessKey: field("secretAccessKey") }
    : undefined;

export function KeyFields({ required }: { required?: boolean }): ReactNode {
  return (
    <>
      <Field
        label="Access key"
        hint={required ? undefined : "Leave both keys empty to use the server's own."}
      >
        <Input name="accessKeyId" required={required} autoComplete="off" spellCheck={false} />
      </Field>
      <Field label="Secret key" hint="Stored encrypted. It only needs to list and read.">
        <Input name="secretAccessKey" type="password" required={required} autoComplete="new-password" />
      </Field>
    </>
  );
}

function locationOf(kind: string, field: Fields): SourceLocation {
  if (kind === "folder") return { kind, path: field("path") };
  const [bucket = "", ...prefix] = field("bucket")
    .trim()
    .replace(/^s3:\/\//i, "")
    .split("/");
  const optional = (name: string): string | undefined => field(name).trim() || undefined;
  return {
    kind: "s3",
    bucket,
    prefix: prefix.join("/"),
    endpoint: optional("endpoint"),
    region: optional("region"),
  };
}

interface Props {
  bucketId: string;
  onAttached(): void;
  onClose(): void;
}

export function AttachDialog({ bucketId, onAttached, onClose }: Props): ReactNode {
  const [kind, setKind] = useState("folder");
  async function attach(field: Fields): Promise<void> {
    await api("POST /api/buckets/{bucketId}/sources", {
      bucketId,
      location: locationOf(kind, field),
      keys: keysOf(field),
    });
    onAttached();
  }
  return (
    <FormDialog
      title="Attach a source"
      description="Everyone who can open this drive will be able to read its files."
      action="Attach"
      onSubmit={attach}
      onClose={onClose}
    >
      <Field label="Kind">
        <Select value={kind} onChange={(event) => setKind(event.target.value)}>
          <option value="folder">A folder on the server</option>
          <option value="s3">An S3 bucket or prefix</option>
        </Select>
      </Field>
      {kind === "folder" ? (
        <Field label="Path" hint="Hidden files and symbolic links are left out.">
          <Input name="path" required placeholder="/srv/photos" spellCheck={false} />
        </Field>
      ) : (
        <>
          <Field label="Bucket and prefix">
            <Input name="bucket" required placeholder="s3://archive/photos" spellCheck={false} />
          </Field>
          <div className="grid grid-cols-[2fr_1fr] gap-3">
            <Field label="Endpoint" hint="Only for a store other than AWS.">
              <Input name="endpoint" type="url" placeholder="https://s3.example.com" />
            </Field>
            <Field label="Region">
              <Input name="region" placeholder="us-east-1" spellCheck={false} />
            </Field>
          </div>
          <KeyFields />
        </>
      )}
    </FormDialog>
  );
}
