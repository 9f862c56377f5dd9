import { createContext, type ReactNode, use } from "react";
import { createPortal } from "react-dom";

/** The element in a pane's header bar that holds its page's own controls. */
export const PageActionsSlot = createContext<HTMLElement | null>(null);

/** Shows its children on the right of the header bar of the pane that it is in. */
export function PageActions({ children }: { children: ReactNode }): ReactNode {
  const slot = use(PageActionsSlot);
  return slot && createPortal(children, slot);
}
