import { z } from "zod";
import { LIMITS } from "../../../../shared/limits.ts";
import { newId } from "../../../platform/ids.ts";
import { countAttempt } from "../../../platform/rate-limit.ts";
import { Email, findUser } from "../../accounts/members.ts";
import { hashPassword, Password } from "../../accounts/passwords.ts";
import { checkPassword } from "../../accounts/sessions.ts";
import { type PublicContext, parseInput } from "../../operation.ts";

export const Account = z
  .object({
    email: Email,
    password: z.string().max(LIMITS.passwordChars.max),
    register: z.boolean().default(false),
  })
  .describe("For a study that requires a sign-in: a participant's account, or a member's.");

/**
 * Gives the id of the account. Participants' accounts are kept apart from members', so that nothing in the
 * workspace can mistake one for a member, and registering an address takes nothing from its owner.
 */
export async function signIn(
  context: PublicContext,
  { email, password, register }: z.output<typeof Account>,
): Promise<string> {
  const { db } = context;
  const find = () => db.selectFrom("studyAccounts").selectAll().where("email", "=", email).executeTakeFirst();
  if (register && !(await find())) {
    await countAttempt(db, [{ key: `register ${context.http.address}`, ...LIMITS.study.registrations }]);
    const passwordHash = await hashPassword(
      parseInput(z.object({ password: Password }), { password }).password,
    );
    const added = db.insertInto("studyAccounts").values({ id: newId(), email, passwordHash });
    const row = await added
      .onConflict((conflict) => conflict.doNothing())
      .returning("id")
      .executeTakeFirst();
    if (row) return row.id;
  }
  const member = context.settings.signIn.passwords ? await findUser(db, email) : undefined;
  return (await checkPassword(context, email, password, (await find()) ?? member)).id;
}
