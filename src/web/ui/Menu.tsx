import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu, ContextMenu as RadixContextMenu } from "radix-ui";
import { type ReactElement, type ReactNode, useRef } from "react";
import { cx } from "./cx.ts";

export interface MenuAction {
  label: string;
  icon?: LucideIcon;
  /** Runs once the menu has closed and given focus back, so it may move focus or open a dialog. */
  onSelect: () => void;
  shortcut?: string;
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
}

/** Falsy entries are left out, and so are separators with nothing to separate. */
export type MenuEntry = MenuAction | "separator" | false | null | undefined;

function tidy(entries: MenuEntry[]): (MenuAction | "separator")[] {
  const shown = entries.filter((entry) => !!entry);
  const first = shown.findIndex((entry) => entry !== "separator");
  return shown.filter(
    (entry, at) => entry !== "separator" || (at > first && typeof shown[at + 1] === "object"),
  );
}

interface ContentProps {
  parts: typeof DropdownMenu | typeof RadixContextMenu;
  items: MenuEntry[];
  placement?: Pick<DropdownMenu.DropdownMenuContentProps, "align" | "sideOffset">;
}

function Content({ parts, items, placement }: ContentProps): ReactNode {
  const chosen = useRef<MenuAction>(undefined);
  return (
    <parts.Portal>
      <parts.Content
        {...placement}
        collisionPadding={8}
        className="floating max-h-(--radix-popper-available-height) min-w-48 max-w-80 overflow-y-auto p-1"
        // React bubbles events through portals, to the row or link that holds the trigger.
        onClick={(event) => event.stopPropagation()}
        onKeyDown={(event) => event.stopPropagation()}
        onCloseAutoFocus={() => {
          if (chosen.current) queueMicrotask(chosen.current.onSelect);
          chosen.current = undefined;
        }}
      >
        {tidy(items).map((item, at) => {
          const key = `${at}`;
          if (item === "separator") return <parts.Separator key={key} className="-mx-1 my-1 border-t" />;
          return (
            <parts.Item
              key={key}
              disabled={item.disabled}
              onSelect={() => {
                chosen.current = item;
              }}
              className={cx(
                "flex h-8 cursor-pointer select-none items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-hover data-disabled:opacity-50",
                item.danger && "text-danger",
              )}
            >
              {item.icon && <item.icon aria-hidden className={cx(!item.danger && "text-muted")} />}
              <span className="flex-1 truncate">{item.label}</span>
              {item.shortcut && (
                <span aria-hidden className="pl-4 text-muted text-xs">
                  {item.shortcut}
                </span>
              )}
              {item.checked && <Check role="img" aria-label="chosen" className="text-accent" />}
            </parts.Item>
          );
        })}
      </parts.Content>
    </parts.Portal>
  );
}

interface MenuProps extends Pick<DropdownMenu.DropdownMenuProps, "open" | "onOpenChange"> {
  items: MenuEntry[];
  align?: "start" | "end";
  /** The button that opens it. */
  children: ReactElement;
}

export function Menu({ items, align = "start", children, ...state }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <Content parts={DropdownMenu} items={items} placement={{ align, sideOffset: 4 }} />
    </DropdownMenu.Root>
  );
}

/** Opens on a right click, a long press or the keyboard's menu key on its child. */
export function ContextMenu({ items, children }: Pick<MenuProps, "items" | "children">): ReactNode {
  return (
    <RadixContextMenu.Root modal={false}>
      <RadixContextMenu.Trigger asChild>{children}</RadixContextMenu.Trigger>
      <Content parts={RadixContextMenu} items={items} />
    </RadixContextMenu.Root>
  );
}
