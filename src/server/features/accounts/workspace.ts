import { z } from "zod";
import { type Db, isoTime } from "../../platform/database.ts";
import { notFound, Refusal } from "../../platform/errors.ts";
import { audit, record, recorded } from "../audit/record.ts";
import { revokeGrants } from "../drives/queries.ts";
import { Id, listOf, Title, whole } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";
import { changeTree, type TreeContext } from "../pages/tree.ts";
import { issueLink, issueResetLink } from "./links.ts";
import { Email, MemberRole, requireAdmin, requireMembership } from "./members.ts";

const Member = z.object({
  id: z.string().describe("The user's id."),
  name: z.string(),
  email: z.string(),
  role: MemberRole,
});
type Member = z.infer<typeof Member>;
const OneMember = z.object({ workspaceId: Id, userId: Id });
const Invitation = z.object({
  id: z.string(),
  email: z.string().nullable(),
  role: MemberRole,
  expiresAt: z.iso.datetime(),
});

function listMembers(db: Db, workspaceId: string): Promise<Member[]> {
  return db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .select(["id", "name", "email", "role"])
    .where("workspaceId", "=", workspaceId)
    .orderBy("members.createdAt")
    .execute();
}

/** The member whom an admin acts on. With `demoted`, refuses to leave the workspace without an admin. */
async function requireMember(
  context: Pick<TreeContext, "db" | "actor">,
  { workspaceId, userId }: z.infer<typeof OneMember>,
  demoted = false,
): Promise<Member> {
  await requireAdmin(context, workspaceId);
  const members = await listMembers(context.db, workspaceId);
  if (demoted && !members.some((member) => member.role === "admin" && member.id !== userId)) {
    throw new Refusal("conflict", "A workspace needs an admin. Make someone else an admin first.");
  }
  return members.find((member) => member.id === userId) ?? notFound("member");
}

export const workspaceOperations = [
  operation({
    name: "rename_workspace",
    description: "Renames the workspace.",
    group: "admin",
    effect: "write",
    route: "PATCH /api/workspace/{workspaceId}",
    input: z.object({ workspaceId: Id, name: Title }),
    output: z.object({ id: z.string(), name: z.string() }),
    async handler(context, { workspaceId, name }) {
      await requireAdmin(context, workspaceId);
      await context.db.updateTable("workspaces").set({ name }).where("id", "=", workspaceId).execute();
      return { id: workspaceId, name };
    },
  }),
  operation({
    name: "list_members",
    description: "Lists the workspace's members.",
    group: "drives",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/members",
    input: z.object({ workspaceId: Id }),
    output: listOf(Member),
    async handler(context, { workspaceId }) {
      await requireMembership(context, workspaceId);
      return whole(await listMembers(context.db, workspaceId));
    },
  }),
  operation({
    name: "set_member_role",
    description:
      "Makes a member an admin, or an admin a member. Admins manage people and models; they do not see into drives.",
    group: "admin",
    effect: "write",
    route: "PATCH /api/workspace/{workspaceId}/members/{userId}",
    input: OneMember.extend({ role: MemberRole }),
    output: Member,
    handler: (context, { role, ...target }) =>
      changeTree(context, async (tree) => {
        const member = await requireMember(tree, target, role !== "admin");
        await tree.db
          .updateTable("members")
          .set({ role })
          .where("workspaceId", "=", target.workspaceId)
          .where("userId", "=", member.id)
          .execute();
        if (role !== member.role) audit(tree, { action: "member.role_changed", memberId: member.id, role });
        tree.accessChanged();
        return { ...member, role };
      }),
  }),
  operation({
    name: "remove_member",
    description:
      "Removes a member: their sessions, keys and roles end at once. Their private pages are kept, closed to everyone.",
    group: "admin",
    effect: "destructive",
    route: "DELETE /api/workspace/{workspaceId}/members/{userId}",
    input: OneMember,
    output: Nothing,
    handler: (context, target) =>
      changeTree(context, async (tree) => {
        const { db } = tree;
        const { id, email } = await requireMember(tree, target, true);
        for (const table of ["members", "sessions", "apiKeys"] as const)
          await db.deleteFrom(table).where("userId", "=", id).execute();
        await db.deleteFrom("links").where("email", "=", email).execute();
        const admin = (await listMembers(db, target.workspaceId)).find((member) => member.role === "admin");
        const open = await db
          .selectFrom("drives")
          .select("id")
          .where("everyoneRole", "is not", null)
          .execute();
        const grants = await db.selectFrom("grants").selectAll().where("userId", "=", id).execute();
        audit(tree, { action: "member.removed", memberId: id });
        await revokeGrants(tree, grants, ({ scopeId }) =>
          open.some((drive) => drive.id === scopeId) ? admin?.id : undefined,
        );
        tree.accessChanged();
        return {};
      }),
  }),
  operation({
    name: "create_reset_link",
    description: "Makes a one-time link, valid for a day, with which a member sets a new password.",
    group: "admin",
    effect: "write",
    route: "POST /api/workspace/{workspaceId}/members/{userId}/reset-link",
    status: 201,
    input: OneMember,
    output: z.object({ id: z.string(), url: z.string(), expiresAt: z.iso.datetime() }),
    async handler(context, target) {
      const { email, role } = await requireMember(context, target);
      const link = await issueResetLink(context, context.http.origin, { ...target, email, role });
      return { ...link, expiresAt: isoTime(link.expiresAt) };
    },
  }),
  operation({
    name: "list_invitations",
    description: "Lists the invitations that have not been used.",
    group: "admin",
    effect: "read",
    route: "GET /api/workspace/{workspaceId}/invitations",
    input: z.object({ workspaceId: Id }),
    output: listOf(Invitation),
    async handler(context, { workspaceId }) {
      await requireAdmin(context, workspaceId);
      const links = await context.db
        .selectFrom("links")
        .select(["id", "email", "role", "expiresAt"])
        .where("kind", "=", "invite")
        .where("workspaceId", "=", workspaceId)
        .where("expiresAt", ">", Date.now())
        .orderBy("expiresAt")
        .execute();
      return whole(links.map((link) => ({ ...link, expiresAt: isoTime(link.expiresAt) })));
    },
  }),
  operation({
    name: "create_invitation",
    description:
      "Makes a one-time link, valid for a week, with which one person joins. With `email`, they join under that address.",
    group: "admin",
    effect: "write",
    route: "POST /api/workspace/{workspaceId}/invitations",
    status: 201,
    input: z.object({
      workspaceId: Id,
      email: Email.nullable().default(null),
      role: MemberRole.default("member"),
    }),
    output: Invitation.extend({ url: z.string() }),
    async handler(context, { workspaceId, email, role }) {
      await requireAdmin(context, workspaceId);
      if ((await listMembers(context.db, workspaceId)).some((member) => member.email === email)) {
        throw new Refusal("conflict", `${email} is already a member.`);
      }
      const link = await recorded(context, { action: "member.invited", email, role }, (trx) =>
        issueLink(trx, context.http.origin, { kind: "invite", workspaceId, email, role }),
      );
      return { ...link, email, role, expiresAt: isoTime(link.expiresAt) };
    },
  }),
  operation({
    name: "revoke_invitation",
    description: "Revokes an invitation.",
    group: "admin",
    effect: "destructive",
    route: "DELETE /api/workspace/{workspaceId}/invitations/{invitationId}",
    input: z.object({ workspaceId: Id, invitationId: Id }),
    output: Nothing,
    async handler(context, { workspaceId, invitationId }) {
      await requireAdmin(context, workspaceId);
      await context.db.transaction().execute(async (trx) => {
        const link = trx
          .deleteFrom("links")
          .where("id", "=", invitationId)
          .where("workspaceId", "=", workspaceId);
        const revoked =
          (await link.returning(["email", "role"]).executeTakeFirst()) ?? notFound("invitation");
        await record(trx, context.actor, { action: "member.uninvited", ...revoked });
      });
      return {};
    },
  }),
] as const;
