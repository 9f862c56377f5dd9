import type { ReactNode } from "react";
import type { WatchedWorkspace } from "../../../../shared/studies/monitor.ts";
import type { Field } from "../../../../shared/studies/study.ts";

interface Props {
  workspace: WatchedWorkspace;
  /** A field's contents, or without one the freeform text. Something false stands for a blank. */
  children: (field?: Field) => ReactNode;
}

/** A workspace's text and fields, to read. A group's may have both, from different pages. */
export function Sheet({ workspace: { mode, fields }, children }: Props): ReactNode {
  const text = children();
  const blank = <span className="text-muted">Empty</span>;
  return (
    <section
      aria-label="Contents"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      className="wrap-anywhere flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto whitespace-pre-wrap p-3 -outline-offset-2"
    >
      {(text || mode === "freeform") && <p dir="auto">{text || blank}</p>}
      {fields.map((field) => (
        <dl key={field.id}>
          <dt className="font-medium text-muted text-xs">{field.label}</dt>
          <dd dir="auto">{children(field) || blank}</dd>
        </dl>
      ))}
    </section>
  );
}
