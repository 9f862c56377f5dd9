import { z } from "zod";
import { memberActor } from "../../access/credentials.ts";
import { type Db, exclusively } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { hashToken, newToken } from "../../platform/secrets.ts";
import type { Tables } from "../../platform/tables.ts";
import { type AuditEvent, type Doer, recorded } from "../audit/record.ts";
import { Title } from "../fields.ts";
import { operation } from "../operation.ts";
import type { Services } from "../services.ts";
import { addMember, admit, Email, findUser, firstWorkspace, hasAdmin, setPassword } from "./members.ts";
import { hashPassword, Password, requirePasswords } from "./passwords.ts";
import { addWelcomeDrive } from "./welcome.ts";

type Link = Tables["links"];

const DAY_MS = 24 * 3600_000;
const VALID_MS: Record<Link["kind"], number> = { setup: 7 * DAY_MS, invite: 7 * DAY_MS, reset: DAY_MS };

export async function issueLink(
  db: Db,
  origin: string,
  link: Omit<Link, "id" | "tokenHash" | "expiresAt">,
): Promise<{ id: string; url: string; expiresAt: number }> {
  const token = newToken();
  const issued = { id: newId(), expiresAt: Date.now() + VALID_MS[link.kind] };
  await db
    .insertInto("links")
    .values({ ...link, ...issued, tokenHash: hashToken(token) })
    .execute();
  return { ...issued, url: `${origin}/join/${token}` };
}

/** Takes the place of the member's earlier one. Without a `workspaceId`, it was made on the server's machine. */
export function issueResetLink(
  context: { db: Db; actor: Doer },
  origin: string,
  { userId, ...link }: { userId: string; email: string } & Pick<Link, "workspaceId" | "role">,
): ReturnType<typeof issueLink> {
  return recorded(context, { action: "member.reset_issued", memberId: userId }, async (trx) => {
    await trx.deleteFrom("links").where("kind", "=", "reset").where("email", "=", link.email).execute();
    return issueLink(trx, origin, { ...link, kind: "reset" });
  });
}

/** While there is no admin: a link that creates one, in place of any earlier link. */
export async function issueSetupLink({ db, bus }: Services, origin: string): Promise<string | undefined> {
  if (await hasAdmin(db)) return undefined;
  // Nodes that start together each print one.
  if (!bus.isShared) await db.deleteFrom("links").where("kind", "=", "setup").execute();
  return (await issueLink(db, origin, { kind: "setup", workspaceId: null, email: null, role: "admin" })).url;
}

export async function findLink(db: Db, token: string): Promise<Link | undefined> {
  const link = await db
    .selectFrom("links")
    .selectAll()
    .where("tokenHash", "=", hashToken(token))
    .where("expiresAt", ">", Date.now())
    .executeTakeFirst();
  return link?.kind === "setup" && (await hasAdmin(db)) ? undefined : link;
}

export async function spendLink(trx: Db, { id }: Link): Promise<void> {
  await trx.deleteFrom("links").where("id", "=", id).execute();
}

/** A link from the server's own machine takes a password even when they are off: it is the way back in. */
const isFromHost = (link: Link): boolean => link.workspaceId === null;

async function requireLink(db: Db, token: string): Promise<Link> {
  const link = await findLink(db, token);
  if (link) return link;
  throw new Refusal("not_found", "This link has been used or has expired. Ask for a new one.");
}

const Token = z.string().max(200);
const Redemption = z.object({
  token: Token,
  password: Password,
  name: Title.optional(),
  email: Email.optional(),
  workspaceName: Title.optional(),
});

/** Uses up a link, and gives the id of the user whom it signs in. */
async function redeem(trx: Db, input: z.infer<typeof Redemption>, passwordHash: string): Promise<string> {
  const link = await requireLink(trx, input.token);
  await spendLink(trx, link);
  const email = link.email ?? input.email;
  const known = email ? await findUser(trx, email) : undefined;
  if (link.kind === "reset") {
    const { id } = known ?? notFound("member");
    await setPassword(trx, id, passwordHash);
    return id;
  }
  if (!email || !input.name) throw new Refusal("invalid", "Give your name and email address.");
  // Otherwise whoever holds an open invitation could take over a removed member's private pages.
  if (known && !link.email)
    throw new Refusal(
      "conflict",
      `${email} already has an account. Sign in, or ask for an invitation to that address.`,
    );
  const workspaceId = link.workspaceId ?? (await firstWorkspace(trx, input.workspaceName));
  const selfClaimed = link.kind === "invite" && !link.email;
  return addMember(trx, workspaceId, { email, name: input.name, passwordHash, role: link.role, selfClaimed });
}

export const linkOperations = [
  operation({
    name: "get_link",
    description: "Tells what a one-time link is for.",
    group: "public",
    effect: "read",
    route: "GET /api/auth/links/{token}",
    input: z.object({ token: Token }),
    output: z.object({
      kind: z.enum(["setup", "invite", "reset"]),
      workspaceName: z.string().nullable(),
      email: z.string().nullable(),
      passwords: z.boolean().describe("Whether it can be used with a password."),
      sso: z.string().nullable().describe("The identity provider's button, if it can be used with that."),
    }),
    async handler({ db, settings: { signIn } }, { token }) {
      const link = await requireLink(db, token);
      const { kind, email, workspaceId } = link;
      const workspace = await db
        .selectFrom("workspaces")
        .select("name")
        .where("id", "=", workspaceId)
        .executeTakeFirst();
      return {
        kind,
        email,
        workspaceName: workspace?.name ?? null,
        passwords: signIn.passwords || isFromHost(link),
        sso: (kind !== "setup" && signIn.oidc?.label) || null,
      };
    },
  }),
  operation({
    name: "use_link",
    description:
      "Uses a one-time link to create the first admin, accept an invitation or reset a password, and signs in.",
    group: "public",
    effect: "write",
    route: "POST /api/auth/links/{token}",
    input: Redemption,
    output: z.object({ startPageId: z.string().nullable().describe("The welcome page, after set-up.") }),
    async handler(context, input) {
      const { db, bus, http } = context;
      const link = await requireLink(db, input.token);
      const { kind, role } = link;
      if (!isFromHost(link)) requirePasswords(context.settings);
      const passwordHash = await hashPassword(input.password);
      const { userId, session } = await exclusively(db, "tree", async (trx) => {
        const userId = await redeem(trx, input, passwordHash);
        const event: AuditEvent =
          kind === "reset"
            ? { action: "sign_in.password_set", method: "link" }
            : { action: "member.joined", memberId: userId, role, method: "link" };
        return {
          userId,
          session: await admit(trx, userId, { method: "link", address: http.address }, [event]),
        };
      });
      await bus.publish("access", kind === "reset" ? { userId } : {});
      http.setSession(session);
      return {
        startPageId:
          kind === "setup"
            ? await addWelcomeDrive({ ...context, actor: await memberActor(db, userId) })
            : null,
      };
    },
  }),
] as const;
