import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import { limitFailures } from "../../platform/rate-limit.ts";
import { hashToken } from "../../platform/secrets.ts";
import { recorded } from "../audit/record.ts";
import { Title } from "../fields.ts";
import { type Context, Nothing, operation, type PublicContext } from "../operation.ts";
import {
  admit,
  Email,
  findUser,
  hasAdmin,
  isMember,
  MemberRole,
  recordRefusal,
  setPassword,
} from "./members.ts";
import { hashPassword, NO_PASSWORD, Password, requirePasswords, verifyPassword } from "./passwords.ts";

const User = z.object({ id: z.string(), name: z.string(), email: z.string() });
const Me = z.object({
  user: User,
  hasPassword: z.boolean().describe("Whether they have a password that this server accepts."),
  workspaces: z.array(z.object({ id: z.string(), name: z.string(), role: MemberRole })),
});
const Guess = z.string().max(LIMITS.passwordChars.max);

/** Gives `user`, the account that has this address, if there is one and this is its password. */
export async function checkPassword<U extends { passwordHash: string }>(
  { db, http }: PublicContext,
  email: string,
  password: string,
  user: U | undefined,
): Promise<U> {
  // Keyed by the hash too, so that a reset lifts the lock.
  const account = `${email} ${user?.passwordHash}`;
  const allowances = [
    { key: `sign-in ${http.address} ${account}`, attempts: 10, minutes: 10 },
    { key: `sign-in ${account}`, attempts: 50, minutes: 10 },
    { key: `sign-in ${http.address}`, attempts: 200, minutes: 10 },
  ];
  return limitFailures(db, allowances, async () => {
    if ((await verifyPassword(password, user?.passwordHash)) && user) return user;
    throw new Refusal("unauthenticated", "That email address and password do not match.");
  });
}

async function describeMe({ db, actor, settings }: Context): Promise<z.infer<typeof Me>> {
  const { passwordHash, ...user } = await db
    .selectFrom("users")
    .select(["id", "name", "email", "passwordHash"])
    .where("id", "=", actor.userId)
    .executeTakeFirstOrThrow();
  const workspaces = await db
    .selectFrom("members")
    .innerJoin("workspaces", "workspaces.id", "members.workspaceId")
    .select(["id", "name", "role"])
    .where("userId", "=", user.id)
    .orderBy("members.createdAt")
    .execute();
  return { user, workspaces, hasPassword: settings.signIn.passwords && passwordHash !== NO_PASSWORD };
}

export const sessionOperations = [
  operation({
    name: "get_status",
    description: "Tells whether the server still waits for its first admin, and how members sign in.",
    group: "public",
    effect: "read",
    route: "GET /api/auth/status",
    input: z.object({}),
    output: z.object({
      needsSetup: z.boolean(),
      passwords: z.boolean(),
      sso: z.string().nullable().describe("The words on the identity provider's button, if there is one."),
    }),
    handler: async ({ db, settings: { signIn } }) => ({
      needsSetup: !(await hasAdmin(db)),
      passwords: signIn.passwords,
      sso: signIn.oidc?.label ?? null,
    }),
  }),
  operation({
    name: "sign_in",
    description: "Starts a session, and sets its cookie.",
    group: "public",
    effect: "write",
    route: "POST /api/auth/sign-in/email",
    input: z.object({ email: Email, password: Guess }),
    output: z.object({ user: User }),
    async handler(context, { email, password }) {
      const { db, http, settings } = context;
      requirePasswords(settings);
      const how = { method: "password", address: http.address } as const;
      const user = await findUser(db, email);
      const { id, name } = await checkPassword(context, email, password, user).catch(
        async (error: unknown) => {
          if (!(error instanceof Refusal) || error.code !== "unauthenticated") throw error;
          // An unknown address is left out, since it may be a password typed in the wrong field.
          if (user) await recordRefusal(db, { ...how, memberId: user.id, reason: "the password was wrong" });
          // Said to everyone alike, so that it does not tell who has an account.
          const hint =
            " If you use single sign-on, you may have no password: sign in that way, or use an API key.";
          throw settings.signIn.oidc ? new Refusal(error.code, error.message + hint) : error;
        },
      );
      if (!(await isMember(db, id))) {
        await recordRefusal(db, { ...how, memberId: id, reason: "they have been removed" });
        throw new Refusal(
          "forbidden",
          "You are no longer a member of this workspace. Ask an admin for an invitation.",
        );
      }
      http.setSession(await db.transaction().execute((trx) => admit(trx, id, how)));
      return { user: { id, name, email } };
    },
  }),
  operation({
    name: "sign_out",
    description: "Ends the caller's session, and closes what it has open.",
    group: "account",
    effect: "write",
    route: "POST /api/auth/sign-out",
    input: z.object({}),
    output: Nothing,
    async handler({ db, bus, actor, http }) {
      await recorded({ db, actor }, { action: "sign_in.ended" }, (trx) =>
        trx
          .deleteFrom("sessions")
          .where("tokenHash", "=", hashToken(http.session ?? ""))
          .execute(),
      );
      http.setSession(null);
      await bus.publish("access", { userId: actor.userId });
      return {};
    },
  }),
  operation({
    name: "get_me",
    description: "Tells who the caller is. Any API key may ask.",
    group: "identity",
    effect: "read",
    route: "GET /api/me",
    input: z.object({}),
    output: Me,
    handler: describeMe,
  }),
  operation({
    name: "update_me",
    description: "Changes the caller's name.",
    group: "account",
    effect: "write",
    route: "PATCH /api/me",
    input: z.object({ name: Title }),
    output: Me,
    async handler(context, { name }) {
      await context.db.transaction().execute(async (trx) => {
        for (const table of ["users", "authors"] as const)
          await trx.updateTable(table).set({ name }).where("id", "=", context.actor.userId).execute();
      });
      return describeMe(context);
    },
  }),
  operation({
    name: "change_password",
    description: "Changes the caller's password, and ends their other sessions.",
    group: "account",
    effect: "write",
    route: "POST /api/me/password",
    input: z.object({ currentPassword: Guess, newPassword: Password }),
    output: Nothing,
    async handler(context, { currentPassword, newPassword }) {
      const { bus, http } = context;
      requirePasswords(context.settings);
      const { user, hasPassword } = await describeMe(context);
      // A password of their own making would outlast their account at the provider.
      if (!hasPassword)
        throw new Refusal("conflict", "You have no password. To get one, ask an admin for a reset link.");
      await checkPassword(context, user.email, currentPassword, await findUser(context.db, user.email)).catch(
        (error: unknown) => {
          // Clients take 401 to mean that the session is over.
          throw error instanceof Refusal && error.code === "unauthenticated"
            ? new Refusal("invalid", "That is not your current password.")
            : error;
        },
      );
      const passwordHash = await hashPassword(newPassword);
      await recorded(context, { action: "sign_in.password_set" }, (trx) =>
        setPassword(trx, user.id, passwordHash, http.session),
      );
      await bus.publish("access", { userId: user.id });
      return {};
    },
  }),
] as const;
