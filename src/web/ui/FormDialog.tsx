import type { ComponentProps, ReactNode } from "react";
import { Button } from "./Button.tsx";
import { Dialog, DialogActions } from "./Dialog.tsx";
import { Form } from "./Form.tsx";

interface Props extends ComponentProps<typeof Dialog> {
  /** The submit button's label. */
  action: string;
  onSubmit: ComponentProps<typeof Form>["onSubmit"];
}

/** A form in a dialog, which closes once `onSubmit` succeeds. */
export function FormDialog({ action, onSubmit, children, ...dialog }: Props): ReactNode {
  return (
    <Dialog {...dialog}>
      <Form
        onSubmit={(field, form) => onSubmit(field, form).then(dialog.onClose)}
        action={(busy) => (
          <DialogActions>
            <Button onClick={dialog.onClose}>Cancel</Button>
            <Button type="submit" variant="primary" busy={busy}>
              {action}
            </Button>
          </DialogActions>
        )}
      >
        {children}
      </Form>
    </Dialog>
  );
}
