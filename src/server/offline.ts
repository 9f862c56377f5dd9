import { z } from "zod";
import { issueResetLink } from "./features/accounts/links.ts";
import { addMember, Email, firstWorkspace } from "./features/accounts/members.ts";
import { hashPassword, Password } from "./features/accounts/passwords.ts";
import { ON_HOST, record } from "./features/audit/record.ts";
import { Title } from "./features/fields.ts";
import { parseInput } from "./features/operation.ts";
import { type Db, exclusively, isoTime, openDatabase } from "./platform/database.ts";
import { migrate } from "./platform/migrations/index.ts";
import type { Settings } from "./platform/settings.ts";
import { checkDatabase } from "./preflight.ts";

const NewUser = z.object({
  email: Email,
  name: Title,
  password: Password,
  admin: z.boolean().default(false),
});

async function withDatabase<T>(settings: Settings, work: (db: Db) => Promise<T>): Promise<T> {
  await checkDatabase(settings);
  const db = await openDatabase(settings);
  try {
    await migrate(db);
    return await work(db);
  } finally {
    await db.destroy();
  }
}

/** Adds a member straight to the database, whether or not a server is using it. */
export async function addUser(
  settings: Settings,
  input: z.input<typeof NewUser>,
): Promise<{ id: string; email: string; name: string; role: "admin" | "member" }> {
  const { email, name, password, admin } = parseInput(NewUser, input);
  const role = admin ? "admin" : "member";
  const passwordHash = await hashPassword(password);
  return withDatabase(settings, async (db) => {
    const id = await exclusively(db, "tree", async (trx) => {
      const memberId = await addMember(trx, await firstWorkspace(trx), { email, name, passwordHash, role });
      await record(trx, ON_HOST, { action: "member.joined", memberId, role });
      return memberId;
    });
    return { id, email, name, role };
  });
}

/** A reset link that works even when password sign-in is off, for when the identity provider lets no admin in. */
export function issueRecoveryLink(
  settings: Settings,
  input: { email: string; origin: string },
): Promise<{ url: string; expiresAt: string }> {
  const { email } = parseInput(NewUser.pick({ email: true }), input);
  return withDatabase(settings, async (db) => {
    const members = db.selectFrom("members").innerJoin("users", "users.id", "members.userId");
    const member = await members
      .select(["userId", "email", "role"])
      .where("email", "=", email)
      .executeTakeFirst();
    if (!member) throw new Error(`No member has the address ${email}.`);
    const { url, expiresAt } = await issueResetLink({ db, actor: ON_HOST }, input.origin, {
      ...member,
      workspaceId: null,
    });
    return { url, expiresAt: isoTime(expiresAt) };
  });
}
