import type { ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { CopyField } from "../../ui/CopyField.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { showDialog } from "../../ui/dialogs.tsx";

/** Shows a key or a one-time link, which the server cannot show again. */
export function showSecret(title: string, description: ReactNode, value: string): void {
  showDialog((close) => (
    <Dialog title={title} description={description} size="md" onClose={close}>
      <CopyField label={title} value={value} />
      <DialogActions>
        <Button variant="primary" onClick={close}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  ));
}
