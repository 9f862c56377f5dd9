import type { EditorView } from "@codemirror/view";
import { ExternalLink, Pencil, Unlink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "../ui/Button.tsx";
import { Input } from "../ui/Field.tsx";
import { escapeUrl, linkAt } from "./link-target.ts";
import { canOpen, openLink, ownPageId } from "./open-link.ts";
import type { ToolbarProps } from "./Toolbar.tsx";
import { editLink, showLinkForm } from "./toolbar-state.ts";

/** Points the link at the caret, or else the selection, to an address. An empty one leaves plain text. */
function setLink(view: EditorView, address: string): void {
  const { state } = view;
  const { main } = state.selection;
  const link = linkAt(state, main.head);
  const [outer, label] = [link ?? main, link?.label ?? main];
  const url = /^[\w-]+(?:\.[\w-]+)+(?:[/?#]|$)/.test(address) ? `https://${address}` : address;
  const changes = state.changes([
    { from: outer.from, to: label.from, insert: url && (link?.image ? "![" : "[") },
    { from: label.to, to: outer.to, insert: url && `](${escapeUrl(url)})` },
  ]);
  view.dispatch({ changes, selection: { anchor: changes.mapPos(outer.to, 1) }, userEvent: "input" });
  view.focus();
}

export function LinkCard({ view, state }: ToolbarProps): ReactNode {
  const link = linkAt(state, state.selection.main.head);
  if (!link) return null;
  const own = link.image ? "Uploaded image" : "Page in this workspace";
  return (
    <>
      <span className="max-w-52 truncate px-2 text-muted">{ownPageId(link.url) ? own : link.url}</span>
      {canOpen(link.url) && (
        <IconButton icon={ExternalLink} label="Open link" onClick={() => openLink(view, link.url)} />
      )}
      <IconButton icon={Pencil} label="Edit link" onClick={() => editLink(view)} />
      {!link.image && <IconButton icon={Unlink} label="Remove link" onClick={() => setLink(view, "")} />}
    </>
  );
}

export function LinkForm({ view, state }: ToolbarProps): ReactNode {
  const [address, setAddress] = useState(linkAt(state, state.selection.main.head)?.url ?? "");
  return (
    <form
      className="floating flex w-80 max-w-[92vw] gap-1 p-1 text-sm"
      onSubmit={(event) => {
        event.preventDefault();
        setLink(view, address.trim());
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        view.dispatch({ effects: showLinkForm.of(false) });
        view.focus();
      }}
    >
      <Input
        autoFocus
        aria-label="Link address"
        placeholder="Paste or type a link"
        value={address}
        onChange={(event) => setAddress(event.target.value)}
      />
      <Button type="submit" variant="primary">
        Apply
      </Button>
    </form>
  );
}
