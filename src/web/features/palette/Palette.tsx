import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { drawerOpen } from "../../layout/sidebarState.ts";
import { CommandGroup, CommandInput, CommandItem } from "../../ui/Command.tsx";
import { MODAL_PANEL, Modal, ModalTitle } from "../../ui/Dialog.tsx";
import { errorMessage } from "../../ui/errorMessage.ts";
import { drivesQuery } from "../drives/queries.ts";
import { mainPageId, openBeside, openPage } from "../pages/navigation.tsx";
import { PageIcon } from "../pages/pageTypes.tsx";
import { useRecentPages } from "../pages/recent.ts";
import { useCommands } from "./commands.ts";
import { useSearch } from "./useSearch.ts";

function hasWords(text: string, typed: string): boolean {
  return typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState("");
  const [pointed, setPointed] = useState("");
  const { hits, busy, error } = useSearch(typed);
  const drives = useQuery(drivesQuery).data;
  const recent = useRecentPages(7).filter(({ id, title }) => id !== mainPageId() && hasWords(title, typed));
  const commands = useCommands().filter(({ label }) => hasWords(label, typed));
  // Until the server answers, or if it cannot, the recent pages that match stand in for its results.
  const pages = hits.length > 0 ? hits : recent;

  const values = [...pages.map(({ id }) => id), ...commands.map(({ label }) => label)];
  const selected = values.includes(pointed) ? pointed : (values[0] ?? "");
  const run = (action: () => void): void => {
    onClose();
    drawerOpen.set(false);
    // Once the focus is back where it was, so that a dialog returns it there.
    setTimeout(action);
  };

  return (
    <Modal onClose={onClose} className={`${MODAL_PANEL} max-w-xl overflow-hidden`}>
      <ModalTitle className="sr-only">Search and commands</ModalTitle>
      <Command
        label="Search pages and commands"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={setPointed}
        className="flex min-h-0 flex-col"
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !event.shiftKey || !pages.some(({ id }) => id === selected)) return;
          event.preventDefault();
          run(() => openBeside(selected));
        }}
      >
        <CommandInput
          placeholder="Search pages, or type a command"
          value={typed}
          onValueChange={setTyped}
          busy={busy}
        />
        {error && (
          <p role="alert" className="px-3.5 pt-3 text-danger">
            {errorMessage(error)}
          </p>
        )}
        <Command.List label="Results" className="max-h-104 scroll-py-8 overflow-y-auto p-1.5">
          {pages.length > 0 && (
            <CommandGroup heading={hits.length > 0 ? "Pages" : "Recent"}>
              {pages.map((page) => (
                <CommandItem key={page.id} value={page.id} onSelect={() => run(() => openPage(page.id))}>
                  <PageIcon type={page.type} />
                  <span className="min-w-0 flex-1">
                    <span className="flex items-baseline gap-2">
                      <span className="truncate font-medium">{page.title}</span>
                      <span className="flex-1 truncate text-muted text-xs">
                        {drives?.find(({ id }) => id === page.driveId)?.name}
                      </span>
                    </span>
                  </span>
                </CommandItem>
              ))}
            </CommandGroup>
          )}
          {commands.length > 0 && (
            <CommandGroup heading="Commands">
              {commands.map(({ label, icon: Icon, shortcut, onSelect }) => (
                <CommandItem key={label} value={label} onSelect={() => run(onSelect)}>
                  {Icon && <Icon aria-hidden className="text-muted" />}
                  <span className="flex-1 truncate">{label}</span>
                  <span className="text-muted text-xs">{shortcut}</span>
                </CommandItem>
              ))}
            </CommandGroup>
          )}
        </Command.List>
        {values.length === 0 && (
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
