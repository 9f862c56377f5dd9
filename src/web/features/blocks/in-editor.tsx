import type { EditorView } from "@codemirror/view";
import { Code, Ellipsis, SlidersHorizontal, Trash2 } from "lucide-react";
import { memo, type ReactNode, useDeferredValue } from "react";
import { createPortal } from "react-dom";
import { removeBlock } from "../../editor/blocks/keys.ts";
import type { Placed } from "../../editor/blocks/placed.ts";
import { type Host, stageOf } from "../../editor/blocks/widgets.ts";
import { IconButton } from "../../ui/Button.tsx";
import { cx } from "../../ui/cx.ts";
import { Menu } from "../../ui/Menu.tsx";
import { BlockView } from "./BlockView.tsx";
import { blockOfHost, openForm, showSource } from "./editing.ts";
import { BlockDialog } from "./form/BlockDialog.tsx";
import { HomeContext, useHomeOf } from "./home.ts";

export { addBlock, openForm } from "./editing.ts";

interface Props {
  view: EditorView;
  readOnly: boolean;
}

function Controls({ view, dom }: { view: EditorView; dom: HTMLElement }): ReactNode {
  const on = (act: (view: EditorView, block: Placed) => void) => (): void => {
    const block = blockOfHost(view, dom);
    if (block) act(view, block);
  };
  const remove = on((_, block) => {
    removeBlock(view, block);
    view.focus();
  });
  return (
    <div className="md-block-controls absolute -top-1.5 right-2 z-10 flex rounded-md border bg-raised shadow-sm">
      <IconButton size="sm" icon={SlidersHorizontal} label="Edit block" onClick={on(openForm)} />
      <Menu
        align="end"
        items={[
          { label: "Edit source", icon: Code, onSelect: on(showSource) },
          { label: "Delete block", icon: Trash2, danger: true, onSelect: remove },
        ]}
      >
        <IconButton size="sm" icon={Ellipsis} label="Block menu" />
      </Menu>
    </div>
  );
}

const Hosted = memo(function Hosted({ view, readOnly, host }: Props & { host: Host }): ReactNode {
  // Menus are slow to mount, and the block's request need not wait for them.
  const settled = useDeferredValue(true, false);
  return createPortal(
    <div className={cx("relative py-1.5", host.isSelected && "md-block-selected")}>
      <BlockView source={host.source} isOverLimit={host.isOverLimit} />
      {settled && !readOnly && !host.showsSource && <Controls view={view} dom={host.dom} />}
    </div>,
    host.dom,
  );
});

export function EditorBlocks({ view, readOnly }: Props): ReactNode {
  const { pageId, hosts, editing } = view.state.facet(stageOf);
  const edited = editing.use();
  return (
    <HomeContext value={useHomeOf(pageId)}>
      {hosts.use().map((host) => (
        <Hosted key={host.key} view={view} readOnly={readOnly} host={host} />
      ))}
      {edited && !readOnly && <BlockDialog view={view} {...edited} onClose={() => editing.set(undefined)} />}
    </HomeContext>
  );
}
