import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useId,
  useState,
  useSyncExternalStore,
} from "react";
import type * as Y from "yjs";
import { readNumber } from "../../../shared/studies/numbers.ts";
import type { Shown } from "../../../shared/studies/participation.ts";
import type { Field } from "../../../shared/studies/study.ts";
import { CONTENT, fieldText, NUMBER_CHARS, NUMBERS } from "../../../shared/sync.ts";
import { cx } from "../../ui/cx.ts";
import { Spinner } from "../../ui/Spinner.tsx";
import { useVisit } from "../context.ts";
import { Prose } from "../Prose.tsx";
import { CARD, CONTROL, PROBLEM } from "../styles.ts";
import { WorkspaceLink } from "./link.ts";
import { SharedText } from "./SharedText.tsx";

const STATUS = {
  loading: "",
  saved: "Saved",
  saving: "Saving…",
  offline: "Offline. Keep this tab open.",
  refused: "Your last change was too large to save. Reload the page.",
};

function useLive(doc: Y.Doc, read: () => string): string {
  const subscribe = useCallback(
    (changed: () => void) => {
      doc.on("update", changed);
      return () => doc.off("update", changed);
    },
    [doc],
  );
  return useSyncExternalStore(subscribe, read);
}

function NumberField({ doc, field, readOnly }: { doc: Y.Doc; field: Field; readOnly: boolean }): ReactNode {
  const id = useId();
  const numbers = doc.getMap<string>(NUMBERS);
  const typed = useLive(doc, () => numbers.get(field.id) ?? "");
  const { problem } = readNumber(typed);
  return (
    <>
      <input
        aria-label={field.label}
        aria-invalid={problem !== undefined}
        aria-describedby={id}
        autoComplete="off"
        value={typed}
        readOnly={readOnly}
        maxLength={NUMBER_CHARS}
        className={cx(CONTROL, "max-w-56")}
        onChange={({ target }) => numbers.set(field.id, target.value)}
      />
      <p id={id} aria-live="polite" className={cx(PROBLEM, "empty:hidden")}>
        {problem}
      </p>
    </>
  );
}

/** What only an agent writes is for reading, so its Markdown is drawn. */
function Reading({ doc }: { doc: Y.Doc }): ReactNode {
  const text = useLive(doc, () => doc.getText(CONTENT).toString());
  return (
    <div className="px-3 py-2">
      {text ? <Prose text={text} /> : <p className="text-muted">Nothing here yet.</p>}
    </div>
  );
}

function Contents({
  link,
  props: { mode, fields, editable, scope },
}: Pick<Shown<"live-workspace">, "props"> & { link: WorkspaceLink }): ReactNode {
  const status = link.status.use();
  const { view } = useVisit().me;
  const readOnly = !editable || view.timeIsUp || status === "refused";
  const title = scope === "group" && view.group ? "Shared workspace" : "Workspace";
  return (
    <section aria-label={title} className={cx(CARD, "flex min-h-72 flex-col")}>
      <header className="flex justify-between gap-3 border-b px-3 py-2 text-sm">
        <h2 className="font-medium">{title}</h2>
        <p className={status === "offline" || status === "refused" ? "text-warning" : "text-muted"}>
          {editable ? STATUS[status] : "Read only"}
        </p>
      </header>
      {status === "loading" ? (
        <Spinner className="m-auto" />
      ) : mode === "structured" ? (
        <div className="flex flex-col gap-5 p-3">
          {fields.map((field) => (
            <div key={field.id} className="flex flex-col gap-1.5">
              <p aria-hidden className="font-medium">
                {field.label}
              </p>
              {field.type === "number" ? (
                <NumberField doc={link.doc} field={field} readOnly={readOnly} />
              ) : (
                <SharedText
                  {...{
                    link,
                    readOnly,
                    name: fieldText(field.id),
                    label: field.label,
                    oneLine: field.type === "text",
                  }}
                  className={cx(
                    "rounded-lg border border-muted/60 bg-canvas",
                    field.type === "text" ? "min-h-11" : "min-h-32",
                  )}
                />
              )}
            </div>
          ))}
        </div>
      ) : editable ? (
        <SharedText
          link={link}
          name={CONTENT}
          label={title}
          readOnly={readOnly}
          className="flex-1 rounded-b-xl pt-2"
        />
      ) : (
        <Reading doc={link.doc} />
      )}
    </section>
  );
}

export default function Workspace({ id: componentId, props }: Shown<"live-workspace">): ReactNode {
  const { me, report } = useVisit();
  const [link, setLink] = useState<WorkspaceLink>();
  const onSaved = useEffectEvent(() => report({ type: "event", componentId, hook: "onEdit" }));
  useEffect(() => {
    const opened = new WorkspaceLink(me, props.documentId, onSaved);
    const save = (): Promise<void> => opened.save();
    const warn = (event: Event): void => void (opened.unsaved && event.preventDefault());
    me.savers.add(save);
    addEventListener("beforeunload", warn);
    setLink(opened);
    return () => {
      removeEventListener("beforeunload", warn);
      me.savers.delete(save);
      opened.close();
    };
  }, [me, props.documentId]);
  return link && <Contents link={link} props={props} />;
}
