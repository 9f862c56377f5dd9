import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button, buttonClass } from "../ui/Button.tsx";
import { Dialog, DialogActions } from "../ui/Dialog.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Textarea } from "../ui/Field.tsx";
import type { Refusal, Session } from "./sync/session.ts";

export const REFUSALS: Record<Refusal, string> = {
  noAccess: "This page was deleted, or you no longer have access to it.",
  readOnly: "You can no longer edit this page.",
  tooLarge: "With your edits, this document would be too long. Remove some text and try again.",
  malformed: "The server could not apply the edits made on this device.",
};

interface Props {
  session: Session;
  title: string;
  file: string;
  onClose: () => void;
}

function UnsavedText({ session, title, file, onClose }: Props): ReactNode {
  const { refusal = "noAccess" } = session.status.get();
  return (
    <Dialog
      size="md"
      title="Your edits were not saved"
      description={`${REFUSALS[refusal]} Here is “${title}” as you left it. It stays on this device until you discard it.`}
      onClose={onClose}
    >
      <Textarea readOnly rows={12} aria-label="Unsaved text" value={session.text.toString()} />
      <DialogActions>
        <a className={buttonClass()} href={file} download={`${title}.md`}>
          <Download aria-hidden />
          Download
        </a>
        <Button
          variant="danger"
          onClick={() => {
            onClose();
            void session.discard();
          }}
        >
          Discard
        </Button>
      </DialogActions>
    </Dialog>
  );
}

/** The socket and the page's own query each find out that access is gone, in either order. */
const showing = new WeakSet<Session>();

/** Shows the text that the server will not take, whether or not its page is still on screen. */
export function offerUnsavedText(session: Session, title = "Untitled"): void {
  if (showing.has(session)) return;
  showing.add(session);
  const file = URL.createObjectURL(new Blob([session.text.toString()], { type: "text/markdown" }));
  showDialog((close) => (
    <UnsavedText
      session={session}
      title={title}
      file={file}
      onClose={() => {
        showing.delete(session);
        URL.revokeObjectURL(file);
        close();
      }}
    />
  ));
}
