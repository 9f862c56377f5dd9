import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { counted, describeCounts, type ImportResult } from "../../../shared/transfer.ts";

export function ImportSummary({ result }: { result: ImportResult }): ReactNode {
  const { counts, warnings, skipped } = result;
  return (
    <>
      <div role="status" className="flex gap-3">
        <CircleCheck aria-hidden className="mt-px size-5 shrink-0 text-success" />
        <div className="min-w-0">
          <p className="font-medium">Imported {describeCounts(counts)}</p>
          {counts.links > 0 && <p className="text-muted">{counted(counts.links, "link")} connected</p>}
          {skipped.length > 0 && (
            <p className="wrap-anywhere line-clamp-2 text-muted">Left out as hidden: {skipped.join(", ")}</p>
          )}
        </div>
      </div>
      {warnings.length > 0 && (
        <details open={warnings.length <= 5} className="rounded-md border">
          <summary className="cursor-pointer rounded-md px-3 py-2 font-medium text-warning">
            {counted(counts.warnings, "warning")}
          </summary>
          <ul className="divide-y border-t">
            {warnings.map(({ path, message }) => (
              <li key={path + message} className="wrap-anywhere px-3 py-2">
                <p className="font-medium">{path}</p>
                <p className="text-muted">{message}</p>
              </li>
            ))}
            {counts.warnings > warnings.length && (
              <li className="px-3 py-2 text-muted">
                {counted(counts.warnings - warnings.length, "more warning")}
              </li>
            )}
          </ul>
        </details>
      )}
    </>
  );
}
