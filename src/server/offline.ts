import { z } from "zod";
import { addMember, Email, firstWorkspace } from "./features/accounts/members.ts";
import { hashPassword, Password } from "./features/accounts/passwords.ts";
import { ON_HOST, record } from "./features/audit/record.ts";
import { Title } from "./features/fields.ts";
import { parseInput } from "./features/operation.ts";
import { exclusively, openDatabase } from "./platform/database.ts";
import { migrate } from "./platform/migrations/index.ts";
import type { Settings } from "./platform/settings.ts";

const NewUser = z.object({
  email: Email,
  name: Title,
  password: Password,
  admin: z.boolean().default(false),
});

/** Adds a member straight to the database, whether or not a server is using it. */
export async function addUser(
  settings: Settings,
  input: z.input<typeof NewUser>,
): Promise<{ id: string; email: string; name: string; role: "admin" | "member" }> {
  const { email, name, password, admin } = parseInput(NewUser, input);
  const role = admin ? "admin" : "member";
  const passwordHash = await hashPassword(password);
  const db = await openDatabase(settings);
  try {
    await migrate(db);
    const id = await exclusively(db, "tree", async (trx) => {
      const memberId = await addMember(trx, await firstWorkspace(trx), { email, name, passwordHash, role });
      await record(trx, ON_HOST, { action: "member.joined", memberId, role });
      return memberId;
    });
    return { id, email, name, role };
  } finally {
    await db.destroy();
  }
}
