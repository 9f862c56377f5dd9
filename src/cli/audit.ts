import { pipeline } from "node:stream/promises";
import type { Client, Input } from "../shared/client.ts";
import { withServer } from "./connection.ts";
import { print } from "./terminal.ts";

type Filters = Input<"GET /api/audit/export">;

interface Options extends Pick<Filters, "topic" | "action" | "since" | "until"> {
  user?: string;
  member?: string;
  drive?: string;
  page?: string;
  run?: string;
  after?: string;
  before?: string;
  limit: string;
  csv?: boolean;
  json?: boolean;
}

async function userIdOf(api: Client, idOrEmail: string | undefined): Promise<string | undefined> {
  if (!idOrEmail?.includes("@")) return idOrEmail;
  const workspaceId = (await api("GET /api/me")).workspaces[0]?.id ?? "";
  const { items } = await api("GET /api/workspace/{workspaceId}/members", { workspaceId });
  const member = items.find(({ email }) => email === idOrEmail.toLowerCase());
  if (!member) throw new Error(`No member has the address ${idOrEmail}. For a removed one, give their id.`);
  return member.id;
}

export function showAudit(options: Options): Promise<void> {
  const { topic, action, since, until, after, before } = options;
  return withServer(async (api) => {
    const filters: Filters = {
      topic,
      action,
      since,
      until,
      userId: await userIdOf(api, options.user),
      memberId: await userIdOf(api, options.member),
      driveId: options.drive,
      pageId: options.page,
      runId: options.run,
      order: after ? "oldest" : "newest",
      cursor: after ?? before,
    };
    if (options.csv) {
      const { body } = await api.fetch("GET /api/audit/export", filters);
      return pipeline(body ?? [], process.stdout, { end: false });
    }
    const page = await api("GET /api/audit", { ...filters, limit: Number(options.limit) });
    const width = Math.max(...page.items.map(({ id }) => String(id).length));
    const lines = page.items.map(
      ({ id, at, summary }) => `${String(id).padStart(width)}  ${at.slice(0, 19)}Z  ${summary}`,
    );
    print(options.json, page, lines.length > 0 ? lines : ["No entries match."]);
    if (page.nextCursor && !options.json)
      console.error(`For more, give ${after ? "--after" : "--before"} ${page.nextCursor}.`);
  });
}
