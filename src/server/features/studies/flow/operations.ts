import { z } from "zod";
import { LIMITS } from "../../../../shared/limits.ts";
import type { View } from "../../../../shared/studies/participation.ts";
import { Nothing, operation } from "../../operation.ts";
import { sendMessage } from "../chat/rooms.ts";
import { addWorkspaceData, Submission, submit } from "./acts.ts";
import { changeStudy } from "./change.ts";
import { Entry, enterStudy } from "./entry.ts";
import { participantToken } from "./tokens.ts";
import { viewOf } from "./view.ts";

const PageView = z.custom<View>().describe("The participant's current page.");

export const participantOperations = [
  operation({
    name: "enter_study",
    description:
      "Begins or resumes a participant's session. Its token is the bearer token of the participant's other calls.",
    group: "public",
    effect: "write",
    route: "POST /api/participate/{configId}",
    input: Entry,
    output: z.object({ token: z.string(), view: PageView }),
    async handler(context, entry) {
      const session = await enterStudy(context, entry);
      return { token: participantToken(context, session.id), view: await viewOf(context.db, session) };
    },
  }),
  operation({
    name: "get_view",
    description: "Gives the participant's current page.",
    group: "participant",
    effect: "read",
    route: "GET /api/participant/view",
    input: z.object({}),
    output: PageView,
    handler: ({ db, participant }) => viewOf(db, participant),
  }),
  operation({
    name: "get_embed",
    description: "Gives the HTML of a component on the participant's page.",
    group: "participant",
    effect: "read",
    route: "GET /api/participant/html",
    input: z.object({ componentId: z.string() }),
    output: z.object({ html: z.string() }),
    handler: async ({ participant }, { componentId }) => ({
      html: participant.require("html", componentId).props.html,
    }),
  }),
  operation({
    name: "act",
    description:
      "Does what the participant did on their page, and gives the page that they are on afterwards.",
    group: "participant",
    effect: "write",
    route: "POST /api/participant/acts",
    input: Submission,
    output: PageView,
    async handler(context, submission) {
      const { id, row } = context.participant;
      await addWorkspaceData(context, context.participant, submission);
      const session = await changeStudy(context, row.studyId, async (change) => {
        const current = await change.session(id);
        await submit(change, current, submission);
        return current;
      });
      return viewOf(context.db, session);
    },
  }),
  operation({
    name: "say",
    description: "Sends a participant's message to a chat on their page. It comes back on their socket.",
    group: "participant",
    effect: "write",
    route: "POST /api/participant/messages",
    input: Submission.pick({ id: true, visit: true }).extend({
      componentId: z.string(),
      content: z.string().max(LIMITS.study.messageChars).regex(/\S/, "must not be empty"),
    }),
    output: Nothing,
    async handler(context, message) {
      await sendMessage(context, context.participant, message);
      return {};
    },
  }),
] as const;
