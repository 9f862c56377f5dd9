import { type Extension, Facet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { fileUrl, pageUrl } from "../../shared/links.ts";
import { uploadAttachment } from "../features/uploads/queue.ts";
import { toastError } from "../ui/toast.tsx";
import { escapeLabel } from "./link-target.ts";

const uploadTarget = Facet.define<string, string>({ combine: ([pageId = ""]) => pageId });

/** Holds the place of text that is on its way, on this screen only, while the document keeps changing. */
class Placeholder extends WidgetType {
  readonly label: string;

  constructor(label: string) {
    super();
    this.label = label;
  }

  override toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: "md-chip", textContent: this.label });
  }
}

const hold = StateEffect.define<{ widget: Placeholder; pos: number }>();
const release = StateEffect.define<Placeholder>();

const placeholders = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(previous, transaction) {
    let set = previous.map(transaction.changes);
    for (const effect of transaction.effects) {
      if (effect.is(release)) set = set.update({ filter: (_, __, { spec }) => spec.widget !== effect.value });
      if (effect.is(hold))
        set = set.update({
          add: [Decoration.widget({ widget: effect.value.widget, side: -1 }).range(effect.value.pos)],
        });
    }
    return set;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Replaces the selection with text that takes time to make. */
export async function insertLater(view: EditorView, label: string, making: Promise<string>): Promise<void> {
  const widget = new Placeholder(label);
  const { from, to } = view.state.selection.main;
  view.dispatch({ changes: { from, to }, effects: hold.of({ widget, pos: from }), userEvent: "delete" });
  const insert = await making;
  let pos = view.state.selection.main.head;
  for (const cursor = view.state.field(placeholders).iter(); cursor.value; cursor.next())
    if (cursor.value.spec.widget === widget) pos = cursor.from;
  view.dispatch({ effects: release.of(widget) });
  const changes = view.state.changes({ from: pos, insert });
  view.dispatch({ changes, selection: view.state.selection.map(changes, 1), userEvent: "input.paste" });
}

async function upload(pageId: string, file: File): Promise<string> {
  try {
    const id = await uploadAttachment(pageId, file);
    if (!id) return "";
    const label = escapeLabel(file.name);
    return file.type.startsWith("image/") ? `![${label}](${fileUrl(id)})` : `[${label}](${pageUrl(id)})`;
  } catch (error) {
    toastError(error);
    return "";
  }
}

/** Uploads files as attachments of the page. Images are shown, and other files linked. */
export function insertFiles(view: EditorView, files: File[]): void {
  const pageId = view.state.facet(uploadTarget);
  const label = `Uploading ${files.length === 1 ? files[0]?.name : `${files.length} files`}…`;
  const links = Promise.all(files.map((file) => upload(pageId, file)));
  void insertLater(
    view,
    label,
    links.then((all) => all.filter(Boolean).join("\n")),
  );
}

export function chooseFiles(view: EditorView): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => insertFiles(view, [...(input.files ?? [])]);
  input.click();
}

export function uploads(pageId: string): Extension {
  return [uploadTarget.of(pageId), placeholders];
}
