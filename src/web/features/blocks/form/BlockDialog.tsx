import type { EditorView } from "@codemirror/view";
import { Code } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { BLOCKS, blockShape } from "../../../../shared/blocks/grammar.ts";
import { readBlock } from "../../../../shared/blocks/read.ts";
import { type Fields, isFields } from "../../../../shared/blocks/types.ts";
import { Button } from "../../../ui/Button.tsx";
import { Dialog } from "../../../ui/Dialog.tsx";
import { Field } from "../../../ui/Field.tsx";
import { BlockView } from "../BlockView.tsx";
import { blockWithId, changeBlock, showSource } from "../editing.ts";
import { FieldsForm, Sources } from "./FieldsForm.tsx";
import { Choice } from "./inputs.tsx";

const TYPES = Object.entries(BLOCKS).map(([type, { label }]): [string, string] => [type, label]);

interface Props {
  view: EditorView;
  id: string;
  source: string;
  onClose(): void;
}

/** A block's form. It holds no draft: each change goes into the document, and others' changes come back out. */
export function BlockDialog({ view, id, source, onClose }: Props): ReactNode {
  const { fields } = useMemo(() => readBlock(source), [source]);
  const shape = blockShape(fields?.type);
  const change = (changed: Fields): void => changeBlock(view, id, changed);
  /** The editor cannot take the focus until the dialog has let go of it. */
  const close = (then: () => void): void => {
    onClose();
    setTimeout(then);
  };
  const toSource = (): void => {
    const block = blockWithId(view, id);
    if (block) showSource(view, block);
  };
  return (
    <Dialog title={shape?.label ?? "Block"} size="lg" onClose={onClose}>
      <div className="grid items-start gap-5 md:grid-cols-[23rem_minmax(0,1fr)]">
        {fields && shape ? (
          <Sources value={Object.keys(isFields(fields.queries) ? fields.queries : {})}>
            <FieldsForm shape={shape} fixed={["id", "type"]} value={fields} onChange={change} />
          </Sources>
        ) : fields ? (
          <Field label="Type">
            <Choice
              value=""
              options={TYPES}
              other="Choose one"
              onChange={(type) => change({ ...fields, type })}
            />
          </Field>
        ) : (
          <p className="text-muted">The form cannot read this block. Mend it in its source.</p>
        )}
        <section aria-label="Preview" className="min-w-0 md:sticky md:top-0">
          <p className="mb-1.5 font-medium">Preview</p>
          <BlockView source={source} />
        </section>
      </div>
      <div className="sticky -bottom-5 -mx-5 -mb-5 flex justify-between gap-2 rounded-b-lg border-t bg-raised px-5 py-3">
        <Button variant="ghost" icon={Code} onClick={() => close(toSource)}>
          Edit source
        </Button>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
