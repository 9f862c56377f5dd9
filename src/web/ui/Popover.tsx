import { Popover as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { cx } from "./cx.ts";

interface Props extends Pick<Radix.PopoverProps, "open" | "onOpenChange"> {
  trigger: ReactElement;
  /** The panel's accessible name. */
  label: string;
  align?: "start" | "center" | "end";
  className?: string;
  /** Runs once it has closed and given focus back, so it may move focus. */
  onClosed?: () => void;
  children: ReactNode;
}

export function Popover({
  trigger,
  label,
  align = "end",
  className,
  onClosed,
  children,
  ...state
}: Props): ReactNode {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align={align}
          sideOffset={4}
          onCloseAutoFocus={() => onClosed && queueMicrotask(onClosed)}
          collisionPadding={8}
          className={cx(
            "floating max-h-(--radix-popper-available-height) max-w-[calc(100vw-1rem)] overflow-y-auto",
            className ?? "w-72 p-3",
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
