import { Cloud, Ellipsis, HardDrive, KeyRound, RefreshCw, Unlink } from "lucide-react";
import type { ReactNode } from "react";
import type { Source } from "../../../shared/sources.ts";
import { api } from "../../api.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { Menu } from "../../ui/Menu.tsx";
import { RelativeTime } from "../../ui/RelativeTime.tsx";
import { toastError } from "../../ui/toast.tsx";
import { formatCount } from "../library/format.ts";
import { KeyFields, keysOf } from "./AttachDialog.tsx";

export const isBusy = ({ state }: Source): boolean => state !== "done" && state !== "failed";

export function SourceRow({ source, onChanged }: { source: Source; onChanged(): void }): ReactNode {
  const { id: sourceId, location, state, error, problems, files, scannedAt } = source;
  const name = location.kind === "folder" ? location.path : `s3://${location.bucket}/${location.prefix}`;
  const Icon = location.kind === "folder" ? HardDrive : Cloud;
  const scan = (keys?: ReturnType<typeof keysOf>): Promise<void> =>
    api("POST /api/sources/{sourceId}/scan", { sourceId, keys }).then(() => onChanged());
  const changeKeys = (): void =>
    showDialog((close) => (
      <FormDialog title="Change keys" action="Save" onSubmit={(field) => scan(keysOf(field))} onClose={close}>
        <KeyFields required />
      </FormDialog>
    ));
  async function detach(): Promise<void> {
    const description =
      "Its files leave this drive, with their tags and descriptions. The files themselves are not touched.";
    if (await confirm({ title: `Detach ${name}?`, description, action: "Detach", danger: true }))
      await api("DELETE /api/sources/{sourceId}", { sourceId }).then(() => onChanged(), toastError);
  }
  return (
    <li className="flex items-start gap-3 p-3">
      <Icon aria-hidden className="mt-0.5 text-muted" />
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere font-medium">{name}</p>
        <p className="text-muted text-xs">
          {formatCount(files, "file")}
          {isBusy(source) && (state === "detaching" ? " · Detaching…" : " · Scanning…")}
          {!isBusy(source) && scannedAt && (
            <>
              {" · Scanned "}
              <RelativeTime at={scannedAt} />
            </>
          )}
        </p>
        {state === "failed" && (
          <p role="alert" className="mt-1 text-danger text-xs">
            The last scan failed. {error}
          </p>
        )}
        {problems.length > 0 && (
          <details className="mt-1 text-xs">
            <summary className="cursor-pointer text-warning">Some files could not be read</summary>
            <ul className="mt-1 flex flex-col gap-0.5">
              {problems.map(({ path, message }) => (
                <li key={path} className="wrap-anywhere">
                  {path} <span className="text-muted">{message}</span>
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
      <div className="flex items-center gap-1">
        <Button size="sm" icon={RefreshCw} busy={isBusy(source)} onClick={() => scan().catch(toastError)}>
          Scan now
        </Button>
        <Menu
          align="end"
          items={[
            location.kind === "s3" && { label: "Change keys", icon: KeyRound, onSelect: changeKeys },
            { label: "Detach", icon: Unlink, danger: true, onSelect: detach },
          ]}
        >
          <IconButton icon={Ellipsis} label="More actions" disabled={state === "detaching"} />
        </Menu>
      </div>
    </li>
  );
}
