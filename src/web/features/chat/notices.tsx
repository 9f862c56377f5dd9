import { type LucideIcon, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { showDialog } from "../../ui/dialogs.tsx";
import ModelSettings from "../models/ModelSettings.tsx";

/** Stands where the composer would be, and says why it is not there. */
export function Notice({
  icon: Icon,
  children,
  action,
}: {
  icon: LucideIcon;
  children: ReactNode;
  action?: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl border bg-subtle px-3.5 py-3">
      <p className="flex min-w-48 flex-1 gap-2.5">
        <Icon aria-hidden className="mt-0.5 text-muted" />
        <span>{children}</span>
      </p>
      {action}
    </div>
  );
}

function showConnect(): void {
  showDialog((close) => (
    <Dialog title="Connect a model" size="md" onClose={close}>
      <ModelSettings onDone={close} />
    </Dialog>
  ));
}

export function NoModel({ canConnect }: { canConnect: boolean }): ReactNode {
  return (
    <Notice
      icon={Plug}
      action={
        canConnect && (
          <Button variant="primary" onClick={showConnect}>
            Connect a model
          </Button>
        )
      }
    >
      <span className="font-medium">No model is connected.</span>{" "}
      <span className="text-muted">
        {canConnect
          ? "Use a provider's key, or a model server of your own."
          : "Ask a workspace admin to connect one under Settings, Models."}
      </span>
    </Notice>
  );
}
