import { Command } from "cmdk";
import { type ReactNode, useEffect, useState } from "react";
import { drawerOpen } from "../../layout/sidebarState.ts";
import { CommandGroup, CommandInput, CommandItem } from "../../ui/Command.tsx";
import { MODAL_PANEL, Modal, ModalTitle } from "../../ui/Dialog.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { Chips } from "../library/Chips.tsx";
import { mainPageId, openBeside, openPage } from "../pages/navigation.tsx";
import { sought } from "../pages/passage.ts";
import { useRecentPages } from "../pages/recent.ts";
import { useCommands } from "./commands.ts";
import { PageItem } from "./PageItem.tsx";
import { useFileFacts } from "./useFileFacts.ts";
import { useSearch } from "./useSearch.ts";

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether every typed word starts a word of the text. */
function matches(text: string, typed: string): boolean {
  return wordsOf(typed).every((start) => wordsOf(text).some((word) => word.startsWith(start)));
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState("");
  const [pointed, setPointed] = useState({ value: "", among: "" });
  /** What to do with the best page, when Enter came before the results did. */
  const [awaited, setAwaited] = useState<{ open: (pageId: string) => void }>();
  const { hits, chips, busy, error } = useSearch(typed);
  const recent = useRecentPages(7).filter(({ id, title }) => id !== mainPageId() && matches(title, typed));
  const commands = useCommands().filter(({ label }) => matches(label, typed));
  // Until the server answers, or if it cannot, the recent pages that match stand in for its results.
  const pages = hits.length > 0 ? hits : recent;
  const files = useFileFacts(pages);

  const pageIds = pages.map(({ id }) => id);
  const labels = commands.map(({ label }) => label);
  // Two words that name a command mean that command; one word is more often a search.
  const commandsFirst = labels.length > 0 && wordsOf(typed).length > 1;
  const values = commandsFirst ? [...labels, ...pageIds] : [...pageIds, ...labels];
  const selected = pointed.among === values.join() ? pointed.value : (values[0] ?? "");

  const run = (action: () => void): void => {
    onClose();
    drawerOpen.set(false);
    // Once the focus is back where it was, so that a dialog returns it there.
    setTimeout(action);
  };
  const show = (pageId: string, open: (pageId: string) => void): void => {
    sought.set(hits.find(({ id }) => id === pageId));
    open(pageId);
  };
  const choose = (open: (pageId: string) => void): void => {
    const command = commands.find(({ label }) => label === selected);
    if (selected) run(command?.onSelect ?? (() => show(selected, open)));
  };
  useEffect(() => {
    if (!awaited || busy) return;
    setAwaited(undefined);
    choose(awaited.open);
  });

  const pageGroup = pages.length > 0 && (
    <CommandGroup key="pages" heading={hits.length > 0 ? "Pages" : "Recent"}>
      {pages.map((page) => (
        <PageItem
          key={page.id}
          page={page}
          file={files.get(page.id)}
          onSelect={() => run(() => show(page.id, openPage))}
        />
      ))}
    </CommandGroup>
  );
  const commandGroup = commands.length > 0 && (
    <CommandGroup key="commands" heading="Commands">
      {commands.map(({ label, icon: Icon, shortcut, onSelect }) => (
        <CommandItem key={label} value={label} onSelect={() => run(onSelect)}>
          {Icon && <Icon aria-hidden className="text-muted" />}
          <span className="flex-1 truncate">{label}</span>
          <span className="text-muted text-xs">{shortcut}</span>
        </CommandItem>
      ))}
    </CommandGroup>
  );

  return (
    <Modal onClose={onClose} className={`${MODAL_PANEL} max-w-xl overflow-hidden`}>
      <ModalTitle className="sr-only">Search and commands</ModalTitle>
      <Command
        label="Search pages and commands"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={(value) => setPointed({ value, among: values.join() })}
        className="flex min-h-0 flex-col"
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          // A chip's button. Left to cmdk, Enter would open a page.
          if (event.target instanceof HTMLButtonElement) return event.target.click();
          const open = event.shiftKey ? openBeside : openPage;
          if (busy && !commandsFirst && selected === (values[0] ?? "")) setAwaited({ open });
          else choose(open);
        }}
      >
        <CommandInput
          placeholder="Search pages, or type a command"
          value={typed}
          onValueChange={setTyped}
          busy={busy}
        />
        {chips.length > 0 && (
          <div className="px-3.5 pt-2.5">
            <Chips chips={chips} onChange={setTyped} />
          </div>
        )}
        {error && (
          <p role="alert" className="px-3.5 pt-3 text-danger">
            {errorMessage(error)}
          </p>
        )}
        <Command.List label="Results" className="max-h-104 scroll-py-8 overflow-y-auto p-1.5">
          {commandsFirst ? [commandGroup, pageGroup] : [pageGroup, commandGroup]}
        </Command.List>
        {values.length === 0 && !error && (
          <p role="status" className="wrap-anywhere px-6 pt-6 pb-9 text-center text-muted">
            {busy ? "Searching…" : `Nothing matches “${typed.trim()}”.`}
          </p>
        )}
        <p className="flex gap-4 border-t px-3.5 py-2 text-muted text-xs max-md:hidden">
          <span>↑↓ to choose</span>
          <span>Enter to open</span>
          <span>Shift+Enter to open beside</span>
        </p>
      </Command>
    </Modal>
  );
}
