import { z } from "zod";
import {
  GroupSummary,
  Overview,
  SESSION_STATUSES,
  SessionSummary,
  Watched,
} from "../../../../shared/studies/monitor.ts";
import { notFound } from "../../../platform/errors.ts";
import { Id, listOf, Paging } from "../../fields.ts";
import { type Context, operation } from "../../operation.ts";
import { Events, Feed, type Sink } from "../../replies.ts";
import { followRoom } from "../chat/messages.ts";
import { requireStudy } from "../configs.ts";
import { loadVersion } from "../flow/load.ts";
import { studyId } from "../operations.ts";
import { overview } from "./overview.ts";
import { type Audience, listGroups, listSessions } from "./sessions.ts";
import { watched } from "./watched.ts";

const COALESCE_MS = 250;

const Whose = z.object({
  studyId,
  includeTest: z.boolean().default(false).describe("Adds previews and simulations."),
});

async function audienceOf(context: Context, input: z.output<typeof Whose>): Promise<Audience> {
  const { id } = await requireStudy(context, input.studyId, "editor");
  return { db: context.db, studyId: id, includeTest: input.includeTest };
}

function tellOfChanges({ bus }: Context, id: string, sink: Sink): void {
  let due = false;
  const changed = (): void => {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      sink.send("changed", {});
    }, COALESCE_MS).unref();
  };
  const stop = bus.subscribe("study", ({ studyId }) => (studyId === id ? changed() : undefined));
  sink.signal.addEventListener("abort", stop);
  sink.signal.addEventListener("abort", bus.onMissed(["study"], changed));
}

export const monitorOperations = [
  operation({
    name: "monitor_study",
    description:
      "Counts a study's sessions by page, with its queues, conditions, tokens and agents' errors. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/monitor",
    input: Whose,
    output: Overview,
    async handler(context, { studyId, includeTest }) {
      const { db } = context;
      const { id, published } = await requireStudy(context, studyId, "editor");
      const versions = db.selectFrom("studyVersions").select("number").where("studyId", "=", id);
      const number =
        published ?? (await versions.orderBy("number", "desc").limit(1).executeTakeFirst())?.number;
      const study = number === undefined ? undefined : await loadVersion(db, id, number);
      return overview({ db, studyId: id, includeTest }, study);
    },
  }),
  operation({
    name: "list_study_sessions",
    description: "Lists a study's sessions, newest first. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/sessions",
    input: Whose.extend({
      pageId: z.string().max(1000).optional().describe("Only those on this page of the study."),
      status: z.enum(SESSION_STATUSES).optional(),
      participant: z
        .string()
        .max(200)
        .optional()
        .describe("A session's id, a Prolific id or an account's id."),
      prefix: z.string().max(200).optional().describe("The start of a session's id or of a Prolific id."),
      ...Paging,
    }),
    output: listOf(SessionSummary),
    handler: async (context, input) => listSessions(await audienceOf(context, input), input),
  }),
  operation({
    name: "list_study_groups",
    description: "Lists a study's matched groups, newest first. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/groups",
    input: Whose.extend(Paging),
    output: listOf(GroupSummary),
    handler: async (context, input) => listGroups(await audienceOf(context, input), input),
  }),
  operation({
    name: "list_study_places",
    description: "Gives the members, chats and workspaces of a session or a group. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/places/{ownerId}",
    input: z.object({ studyId, ownerId: Id.describe("A session's id or a group's.") }),
    output: Watched,
    handler: async (context, { studyId, ownerId }) =>
      watched(context.db, (await requireStudy(context, studyId, "editor")).id, ownerId),
  }),
  operation({
    name: "watch_study",
    description:
      "Streams `changed` at the start and then, at most four times a second, when any of a study's sessions has. With `chatId` it also streams `chat`: that chat's history, and then what is said in it. Needs the editor role.",
    group: "studies",
    effect: "read",
    route: "GET /api/studies/{studyId}/events",
    input: z.object({ studyId, chatId: Id.optional() }),
    output: Events,
    async handler(context, { studyId, chatId }) {
      const { id } = await requireStudy(context, studyId, "editor");
      const rooms = context.db.selectFrom("studyRooms").select("id").where("studyId", "=", id);
      if (chatId && !(await rooms.where("id", "=", chatId).executeTakeFirst())) notFound("chat");
      return new Feed({
        async check(actor) {
          await requireStudy({ ...context, actor }, id, "editor");
        },
        async open(sink) {
          tellOfChanges(context, id, sink);
          // Whatever changed before this moment was missed.
          sink.send("changed", {});
          if (chatId) await followRoom(context, chatId, sink.signal, (update) => sink.send("chat", update));
        },
      });
    },
  }),
] as const;
