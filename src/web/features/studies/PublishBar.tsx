import { useMutation } from "@tanstack/react-query";
import { Link2, Settings2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StudyDetails } from "../../../shared/studies/configs.ts";
import { counted } from "../../../shared/transfer.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { copyText } from "../../ui/CopyField.tsx";
import { confirm } from "../../ui/confirm.tsx";
import { cx } from "../../ui/cx.ts";
import { toast, toastError } from "../../ui/toast.tsx";
import { publishStudy, updateStudy } from "./queries.ts";
import { StudySettings } from "./StudySettings.tsx";
import type { TabProps } from "./tabs.ts";

const STATUS = {
  draft: ["Draft", "bg-hover text-muted"],
  open: ["Open", "bg-success-soft text-success"],
  closed: ["Closed", "bg-warning-soft text-warning"],
};

export function PublishBar({ page, study, live, draft }: TabProps & { study: StudyDetails }): ReactNode {
  const { session, readOnly } = live;
  const { unsaved } = session.status.use();
  const [showSettings, setShowSettings] = useState(false);
  const isDraft = study.status === "draft";
  const isOpen = study.status === "open";
  const changed = draft.text !== study.source || study.filesChanged;
  const [label, colours] = STATUS[study.status];
  const publish = useMutation({
    mutationFn: () => publishStudy(page),
    onSuccess: () => toast(study.status === "closed" ? "Published. The study is still closed." : "Published"),
    onError: toastError,
  });
  const toggle = useMutation({
    mutationFn: (open: boolean) => updateStudy(page, { open }),
    onError: toastError,
  });

  async function close(): Promise<void> {
    const description = "Nobody new can start it. Those who have started can finish, and you can reopen it.";
    if (await confirm({ title: "Close this study?", description, action: "Close study" }))
      toggle.mutate(false);
  }
  function copyLink(): void {
    copyText(study.url);
    toast("Participant link copied");
  }

  return (
    <div className="flex flex-wrap items-center gap-2">
      <div role="status" aria-label="Study status" className="flex items-center gap-2 text-muted text-xs">
        <span className={cx("rounded px-1.5 py-0.5 font-medium", colours)}>{label}</span>
        {draft.errors > 0 ? (
          <span className="text-danger">{counted(draft.errors, "error")} to fix</span>
        ) : (
          changed && !isDraft && <span>Unpublished changes</span>
        )}
      </div>
      {!isDraft && (
        <Button size="sm" icon={Link2} onClick={copyLink}>
          <span>
            Copy <span className="max-sm:hidden">participant </span>link
          </span>
        </Button>
      )}
      {!readOnly && (
        <>
          {!isDraft && (
            <Button size="sm" busy={toggle.isPending} onClick={isOpen ? close : () => toggle.mutate(true)}>
              {isOpen ? "Close" : "Reopen"}
            </Button>
          )}
          <Button
            size="sm"
            variant="primary"
            busy={publish.isPending}
            // The server publishes the text that it has, so it must have all of it.
            disabled={!changed || draft.errors > 0 || Boolean(unsaved)}
            onClick={() => publish.mutate()}
          >
            Publish
          </Button>
          <IconButton icon={Settings2} label="Study settings" onClick={() => setShowSettings(true)} />
        </>
      )}
      {showSettings && <StudySettings page={page} study={study} onClose={() => setShowSettings(false)} />}
    </div>
  );
}
