import { pageUrl } from "../../../shared/links.ts";
import { newId } from "../../platform/ids.ts";
import { audit } from "../audit/record.ts";
import { addDrive } from "../drives/queries.ts";
import type { Context } from "../operation.ts";
import { addPage, changeTree } from "../pages/tree.ts";
import { requireMembership } from "./members.ts";

const welcome = (
  draftId: string,
  chatId: string,
): string => `People and agents work on the same live pages here. Whatever anyone has seen is already saved.

## Things to try

- [ ] Type on this page. Select some words to format them, or type \`/\` on an empty line.
- [ ] Open [Rough draft](${pageUrl(draftId)}), choose **Ask AI**, and ask for a tidier version. Keep typing while it works: your words stay.
- [ ] Choose **Undo this turn** under the answer. Only the agent's edits go.
- [ ] Ask the [Assistant](${pageUrl(chatId)}) what is in this drive.
- [ ] Press **Ctrl K** (**⌘ K** on a Mac) to search everything.
- [ ] Right-click a drive to import a Markdown folder, an Obsidian vault or a Notion export.
- [ ] Open a drive and drop in a folder of files. Search them in plain words, such as "last year's PDFs about pricing".
- [ ] Choose **Agent** at the bottom right to ask about those files, or to have a live dashboard built from them.
- [ ] Choose **New**, then **New Study** in a drive, to run an experiment with participants and agents.
- [ ] Invite someone under **Settings**, and edit a page together.

## Who sees what

Every member can edit this drive. **Your Pages** is yours alone, and a new drive is private until you share it. An agent reads only what everyone in its chat can open.
`;

const DRAFT = `## Team day

we should probly do the team day on a thursday, since thats when most people are in. somewhere near the station would be best

things to sort out: a room for twelve, lunch (two vegetarians), who takes notes, and wether we need a projector

## Open questions

Add your own here while the agent works on the rest.
`;

/** Creates the drive that a new workspace starts with, and gives the id of its first page. */
export async function addWelcomeDrive(context: Context): Promise<string> {
  const { workspaceId } = await requireMembership(context);
  return changeTree(context, async (tree) => {
    const drive = await addDrive(tree.db, context.actor.userId, {
      workspaceId,
      name: "Welcome",
      everyoneRole: "editor",
    });
    audit(tree, { action: "sharing.drive_created", driveId: drive.id });
    audit(tree, { action: "sharing.everyone_set", driveId: drive.id, role: drive.everyoneRole });
    const top = { driveId: drive.id, parentId: null, scopeId: drive.id, depth: 0 };
    const [draftId, chatId] = [newId(), newId()];
    const { id } = await addPage(tree, top, {
      title: "Start here",
      type: "DOCUMENT",
      content: welcome(draftId, chatId),
    });
    await addPage(tree, top, { id: draftId, title: "Rough draft", type: "DOCUMENT", content: DRAFT });
    await addPage(tree, top, { id: chatId, title: "Assistant", type: "AI_CHAT" });
    return id;
  });
}
