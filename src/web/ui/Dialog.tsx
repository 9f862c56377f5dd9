import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button.tsx";
import { cx } from "./cx.ts";

const WIDTHS = { sm: "max-w-md", md: "max-w-xl", lg: "max-w-5xl" };

interface ModalProps {
  onClose: () => void;
  className: string;
  children: ReactNode;
}

/** A bare modal layer, open while mounted, that hands focus back when it closes. It needs a `ModalTitle`. */
export function Modal({ onClose, className, children }: ModalProps): ReactNode {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-scrim motion-safe:animate-appear" />
        <Radix.Content
          aria-describedby={undefined}
          className={className}
          // The first field if there is one, else the dialog itself rather than whichever button comes first.
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            const panel = event.target as HTMLElement;
            (
              panel.querySelector<HTMLElement>(
                "input:enabled:not([hidden], [type=file], [aria-hidden]), textarea",
              ) ?? panel
            ).focus();
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
          }}
          // A field that saves on blur gets to do so before it is removed.
          onPointerDownOutside={() =>
            document.querySelector<HTMLElement>("input:focus, textarea:focus")?.blur()
          }
          // A toast's action stays usable above a dialog.
          onInteractOutside={(event) => {
            if (event.target instanceof Element && event.target.closest("[data-toasts]"))
              event.preventDefault();
          }}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

/** Places a modal near the top of the window, so that it does not jump as its content grows. */
export const MODAL_PANEL =
  "floating fixed inset-x-3 top-3 mx-auto flex max-h-[calc(100dvh-1.5rem)] flex-col md:top-[10vh] md:max-h-[80vh]";

interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: keyof typeof WIDTHS;
  onClose: () => void;
  children?: ReactNode;
}

/** Open while mounted: `{open && <Dialog ... />}`. */
export function Dialog({ title, description, size = "sm", onClose, children }: DialogProps): ReactNode {
  return (
    <Modal onClose={onClose} className={cx(MODAL_PANEL, WIDTHS[size])}>
      <div className="px-5 pt-4 pr-12">
        <ModalTitle className="wrap-anywhere line-clamp-2 font-semibold text-base">{title}</ModalTitle>
        {description && <p className="mt-1 text-muted">{description}</p>}
      </div>
      <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-4 pb-5">{children}</div>
      <IconButton icon={X} label="Close" className="absolute top-3.5 right-3.5" onClick={onClose} />
    </Modal>
  );
}

/** The row of buttons that ends a dialog or a form. */
export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>;
}
