import type { ReactNode } from "react";
import { counted } from "../../../../shared/transfer.ts";
import { api } from "../../../api.ts";
import { confirm } from "../../../ui/confirm.tsx";
import { Checkbox, Field, Input } from "../../../ui/Field.tsx";
import { Form } from "../../../ui/Form.tsx";
import { Section } from "../../../ui/Section.tsx";
import { toast } from "../../../ui/toast.tsx";
import { formatTime } from "../../library/format.ts";
import { nameOf } from "../monitor/parts.tsx";

const SHARED = {
  goes: "So do their groups' chats and workspaces, with all that the other members wrote there.",
  stays: "What they typed in a group's workspace stays, since that is the other members' data too.",
};

export function DeleteParticipant({ studyId }: { studyId: string }): ReactNode {
  async function erase(field: (name: string) => string, form: HTMLFormElement): Promise<void> {
    const participant = field("participant").trim();
    const withShared = field("withShared") !== "";
    const query = { studyId, participant, includeTest: true, limit: 1000 };
    // A blank filter would list everyone.
    const found = participant ? (await api("GET /api/studies/{studyId}/sessions", query)).items : [];
    const first = found.at(-1);
    if (!first)
      throw new Error("Nobody in this study has that id. Give all of it, as it is in the sessions file.");
    const sure = await confirm({
      title: `Delete the data of ${nameOf(first)}?`,
      description: `This deletes ${counted(found.length, "session")}, from ${formatTime(first.createdAt)}. Their answers, events, messages, own chats and own workspaces go for good. ${withShared ? SHARED.goes : SHARED.stays}`,
      action: "Delete for good",
      danger: true,
    });
    if (!sure) return;
    const { sessions } = await api("DELETE /api/studies/{studyId}/participants/{participant}", {
      studyId,
      participant,
      withShared,
    });
    form.reset();
    toast(`Deleted ${counted(sessions, "session")}`);
  }

  return (
    <Section
      title="Delete a participant"
      description="For someone who asks to be removed. Files that you have already downloaded still hold their data."
    >
      <Form action="Delete…" onSubmit={erase}>
        <Field label="Session id or Prolific id" className="max-w-sm">
          <Input name="participant" required maxLength={200} autoComplete="off" spellCheck={false} />
        </Field>
        <Checkbox
          name="withShared"
          label="Also delete their groups' chats and workspaces"
          hint="That includes what the other members wrote there."
        />
      </Form>
    </Section>
  );
}
