import { useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Output } from "../../../shared/client.ts";
import type { Grant, PageSummary } from "../../../shared/pages.ts";
import { api } from "../../api.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog, DialogActions } from "../../ui/Dialog.tsx";
import { Form } from "../../ui/Form.tsx";
import { Loaded } from "../../ui/Loaded.tsx";
import { Switch } from "../../ui/Switch.tsx";
import { toast } from "../../ui/toast.tsx";
import { useMe } from "../account/useMe.ts";
import { audienceOf } from "../drives/audience.ts";
import { useDrive } from "../drives/queries.ts";
import { copyLink, showDriveSettings } from "../pages/menus.tsx";
import { refresh } from "../pages/refresh.ts";
import { GrantList, withRole } from "./GrantList.tsx";

type Access = Output<"GET /api/pages/{pageId}/access">;

interface Props {
  page: PageSummary;
  onClose: () => void;
}

/** Who can open a page that has no restriction of its own. */
function Inherited({ page, access, onClose }: Props & { access: Access }): ReactNode {
  const drive = useDrive(page.driveId);
  if (access.restricted)
    return <p>Once you save, everyone who can open the place that holds this page can open it too.</p>;
  const manageDrive = !access.inheritedFrom && drive?.can.manage && !drive.personal;
  return (
    <>
      <div className="flex items-center justify-between gap-3 rounded-lg border bg-subtle px-3 py-2.5">
        <p className="wrap-anywhere">
          Same access as <strong className="font-medium">{access.inheritedFrom?.title ?? drive?.name}</strong>
          <span className="block text-muted text-xs">
            {access.inheritedFrom ? "A restricted page above this one" : drive && audienceOf(drive)}
          </span>
        </p>
        {manageDrive && (
          <Button
            size="sm"
            onClick={() => {
              onClose();
              showDriveSettings(page.driveId);
            }}
          >
            Share the drive
          </Button>
        )}
      </div>
      <GrantList title="People with a role" grants={access.grants} />
    </>
  );
}

/** Changes are a draft until saved, so that nobody is shut out while the list is being made. */
function AccessForm({ page, access, onClose }: Props & { access: Access }): ReactNode {
  const { id: userId, name, email } = useMe().user;
  const [draft, setDraft] = useState<{ restricted: boolean; grants: Grant[] }>();
  const restricted = draft?.restricted ?? access.restricted;
  const grants =
    draft?.grants ?? (access.restricted ? access.grants : [{ userId, name, email, role: "admin" as const }]);
  const save = async (): Promise<void> => {
    await api("PUT /api/pages/{pageId}/access", {
      pageId: page.id,
      restricted,
      grants: grants.map((grant) => ({ userId: grant.userId, role: grant.role })),
    });
    refresh();
    onClose();
    toast("Access saved");
  };
  return (
    <Form
      onSubmit={save}
      action={(busy) => (
        <DialogActions>
          <Button variant="ghost" icon={Link2} className="mr-auto" onClick={() => copyLink(page.id)}>
            Copy link
          </Button>
          <Button onClick={onClose}>{draft ? "Cancel" : "Done"}</Button>
          {draft && (
            <Button type="submit" variant="primary" busy={busy}>
              Save
            </Button>
          )}
        </DialogActions>
      )}
    >
      <Switch
        label="Restrict to chosen people"
        hint={
          page.can.manage
            ? "Only they can open this page and the pages inside it."
            : "Only an admin of this page can change who opens it."
        }
        checked={restricted}
        disabled={!page.can.manage}
        onCheckedChange={(checked) => setDraft({ restricted: checked, grants })}
      />
      {restricted ? (
        <GrantList
          title="People with access"
          grants={grants}
          onChange={
            page.can.manage
              ? (person, role) => setDraft({ restricted, grants: withRole(grants, person, role) })
              : undefined
          }
        />
      ) : (
        <Inherited page={page} access={access} onClose={onClose} />
      )}
    </Form>
  );
}

export default function ShareDialog({ page, onClose }: Props): ReactNode {
  const access = useQuery({
    queryKey: ["access", { driveId: page.driveId, pageId: page.id }],
    queryFn: () => api("GET /api/pages/{pageId}/access", { pageId: page.id }),
    gcTime: 0,
  });
  return (
    <Dialog title={`Share “${page.title}”`} size="md" onClose={onClose}>
      <Loaded query={access}>{(data) => <AccessForm page={page} access={data} onClose={onClose} />}</Loaded>
    </Dialog>
  );
}
