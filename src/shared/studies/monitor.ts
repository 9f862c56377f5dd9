import { z } from "zod";

const Count = z.number().int();
const testRun = z.string().nullable().describe("The preview or simulation that it is part of.");

export const Overview = z.object({
  sessions: Count,
  completed: Count,
  connected: Count.describe("Of those who have not finished."),
  groups: Count,
  tokens: Count,
  pages: z
    .array(z.object({ pageId: z.string(), connected: Count, away: Count, completed: Count }))
    .describe("Where sessions are now, in the study's order."),
  queues: z.array(
    z.object({ poolId: z.string(), waiting: Count, connected: Count, since: z.iso.datetime() }),
  ),
  conditions: z.array(
    z.object({
      scope: z.string().describe("`session`, `group` or `pool`."),
      name: z.string().describe("The key in state, or the pool's id."),
      counts: z.array(z.object({ condition: z.string(), count: Count })),
    }),
  ),
  agentErrors: z.object({
    count: Count,
    latest: z.array(
      z.object({
        id: Count,
        sessionId: z.string(),
        agentId: z.string(),
        message: z.string(),
        at: z.iso.datetime(),
      }),
    ),
  }),
});
export type Overview = z.infer<typeof Overview>;

export const SESSION_STATUSES = ["connected", "away", "completed"] as const;

export const SessionSummary = z.object({
  id: z.string(),
  prolificPid: z.string().nullable(),
  testRun,
  pageId: z.string(),
  status: z.enum(SESSION_STATUSES),
  tokens: Count,
  createdAt: z.iso.datetime(),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const Member = SessionSummary.extend({
  position: Count.nullable().describe("The number that their group knows them by."),
});
export type Member = z.infer<typeof Member>;

export const GroupSummary = z.object({
  id: z.string(),
  poolId: z.string(),
  treatment: z.string().nullable(),
  matchedAt: z.iso.datetime(),
  members: z.array(Member),
});
export type GroupSummary = z.infer<typeof GroupSummary>;

const Place = z.object({
  id: z.string(),
  groupId: z.string().describe("Its name in the exported data."),
  testRun,
});

export const WatchedWorkspace = Place.extend({
  mode: z.enum(["freeform", "structured"]),
  fields: z.array(
    z.object({ id: z.string(), label: z.string(), type: z.enum(["text", "number", "textarea"]) }),
  ),
});
export type WatchedWorkspace = z.infer<typeof WatchedWorkspace>;

export const Watched = z.object({
  members: z.array(Member).describe("The group, or the session and its group."),
  chats: z.array(Place),
  workspaces: z.array(WatchedWorkspace).describe("Each can be read live at `/sync/{id}`."),
});
export type Watched = z.infer<typeof Watched>;
