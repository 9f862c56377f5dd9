import type { ReactNode } from "react";
import { Button } from "./Button.tsx";
import { Dialog, DialogActions } from "./Dialog.tsx";
import { showDialog } from "./dialogs.tsx";

interface Question {
  title: string;
  description: ReactNode;
  /** The confirming button's label: a verb, such as "Delete". */
  action: string;
  danger?: boolean;
}

/** Asks before something that cannot be undone: `if (await confirm({ ... })) ...`. */
export function confirm({ title, description, action, danger }: Question): Promise<boolean> {
  return new Promise((resolve) => {
    showDialog((close) => {
      const answer = (yes: boolean): void => {
        close();
        resolve(yes);
      };
      return (
        <Dialog title={title} description={description} onClose={() => answer(false)}>
          <DialogActions>
            <Button onClick={() => answer(false)}>Cancel</Button>
            <Button variant={danger ? "danger" : "primary"} onClick={() => answer(true)}>
              {action}
            </Button>
          </DialogActions>
        </Dialog>
      );
    });
  });
}
