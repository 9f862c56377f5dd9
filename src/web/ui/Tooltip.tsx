import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface Props {
  label: ReactNode;
  shortcut?: string;
  children: ReactElement;
}

export function Tooltip({ label, shortcut, children }: Props): ReactNode {
  return (
    <Radix.Root disableHoverableContent>
      <Radix.Trigger
        asChild
        // A tooltip opened by a dialog or menu handing focus to its button would swallow the next Escape.
        onFocus={(event) => {
          if (!event.relatedTarget || !event.target.matches(":focus-visible")) event.preventDefault();
        }}
      >
        {children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-72 rounded-md bg-ink px-2 py-1 text-canvas text-xs"
        >
          {label}
          {shortcut && <span className="ml-2 opacity-70">{shortcut}</span>}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
