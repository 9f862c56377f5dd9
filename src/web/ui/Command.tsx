import { Command } from "cmdk";
import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./Spinner.tsx";

/** The parts of a searchable list, to go inside cmdk's `Command`. */

export function CommandInput({
  busy,
  ...rest
}: ComponentProps<typeof Command.Input> & { busy?: boolean }): ReactNode {
  return (
    <div className="flex shrink-0 items-center gap-2.5 border-b px-3.5 text-muted">
      {busy ? <Spinner /> : <Search aria-hidden />}
      <Command.Input className="h-11 min-w-0 flex-1 text-base text-ink outline-none" {...rest} />
    </div>
  );
}

export function CommandGroup({ heading, children }: { heading: string; children: ReactNode }): ReactNode {
  return (
    <Command.Group heading={<div className="px-2 pt-2 pb-1 font-medium text-muted text-xs">{heading}</div>}>
      {children}
    </Command.Group>
  );
}

export function CommandItem(props: ComponentProps<typeof Command.Item>): ReactNode {
  return (
    <Command.Item
      className="flex cursor-pointer select-none items-center gap-2.5 rounded-md px-2 py-2 data-[selected=true]:bg-hover"
      {...props}
    />
  );
}
