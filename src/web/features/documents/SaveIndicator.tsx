import { Check, CircleAlert, CloudOff, Eye, type LucideIcon, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "../../editor/sync/session.ts";
import { cx } from "../../ui/cx.ts";

interface Look {
  icon: LucideIcon;
  label: string;
  detail: string;
  tone?: string;
}

function describe({ link, unsaved, keptOnDevice, refusal, outage }: Status, readOnly: boolean): Look {
  if (refusal)
    return {
      icon: CircleAlert,
      label: "Not saved",
      detail: "The server refused your edits.",
      tone: "text-danger",
    };
  const kept = keptOnDevice
    ? "Your edits are kept on this device, and are sent when the server is back."
    : "This browser cannot keep your edits. Leave this tab open until they are saved.";
  const detail = unsaved ? kept : "You may not be seeing the latest changes.";
  if (outage) return { icon: CircleAlert, label: "Not saved yet", detail, tone: "text-warning" };
  if (link === "offline") {
    const edits = keptOnDevice ? "Offline · kept on this device" : "Offline · not saved";
    return { icon: CloudOff, label: unsaved ? edits : "Offline", detail, tone: "text-warning" };
  }
  if (link !== "online")
    return { icon: RefreshCw, label: link === "restarting" ? "Reconnecting" : "Connecting", detail };
  if (readOnly) return { icon: Eye, label: "Read-only", detail: "You can read this page, but not edit it." };
  if (unsaved) return { icon: RefreshCw, label: "Saving", detail: "Waiting for the server to confirm." };
  return { icon: Check, label: "Saved", detail: "All your edits are on the server's disk." };
}

export function SaveIndicator({ status, readOnly }: { status: Status; readOnly: boolean }): ReactNode {
  const { icon: Icon, label, detail, tone } = describe(status, readOnly);
  return (
    <span
      role="status"
      aria-label="Save status"
      // Saving and Saved alternate with every word typed; only trouble is announced.
      aria-live={status.link === "online" ? "off" : "polite"}
      title={detail}
      className={cx("flex items-center gap-1.5 whitespace-nowrap px-1.5 text-xs", tone ?? "text-muted")}
    >
      <Icon aria-hidden className="size-3.5" />
      <span className={cx("min-w-10", tone ? "truncate @max-xl:max-w-16" : "@max-xl:sr-only")}>{label}</span>
    </span>
  );
}
