import { z } from "zod";
import { KEY_SCOPES } from "../../access/actor.ts";
import { isoTime } from "../../platform/database.ts";
import { notFound } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { hashToken, newToken } from "../../platform/secrets.ts";
import type { Tables } from "../../platform/tables.ts";
import { record, recorded } from "../audit/record.ts";
import { Id, listOf, Title, whole } from "../fields.ts";
import { Nothing, operation } from "../operation.ts";

const Scopes = z.array(z.enum(KEY_SCOPES)).min(1, "choose at least one");
const Key = z.object({ id: z.string(), name: z.string(), scopes: Scopes, createdAt: z.iso.datetime() });

const describeKey = ({ id, name, scopes, createdAt }: Tables["apiKeys"]): z.infer<typeof Key> => ({
  id,
  name,
  scopes: JSON.parse(scopes),
  createdAt: isoTime(createdAt),
});

export const keyOperations = [
  operation({
    name: "list_keys",
    description: "Lists the caller's API keys, without their secrets.",
    group: "account",
    effect: "read",
    route: "GET /api/keys",
    input: z.object({}),
    output: listOf(Key),
    async handler({ db, actor }) {
      const keys = await db
        .selectFrom("apiKeys")
        .selectAll()
        .where("userId", "=", actor.userId)
        .orderBy("createdAt")
        .execute();
      return whole(keys.map(describeKey));
    },
  }),
  operation({
    name: "create_key",
    description:
      "Creates an API key that has the caller's rights, narrowed to its scopes. The key is shown only here.",
    group: "account",
    effect: "write",
    route: "POST /api/keys",
    status: 201,
    input: z.object({ name: Title, scopes: Scopes }),
    output: Key.extend({ key: z.string() }),
    async handler({ db, actor }, { name, scopes }) {
      const key = `cot_${newToken()}`;
      const row = {
        id: newId(),
        tokenHash: hashToken(key),
        userId: actor.userId,
        name,
        scopes: JSON.stringify([...new Set(scopes)]),
        createdAt: Date.now(),
      };
      await recorded({ db, actor }, { action: "key.created", keyId: row.id, keyName: name, scopes }, (trx) =>
        trx.insertInto("apiKeys").values(row).execute(),
      );
      return { ...describeKey(row), key };
    },
  }),
  operation({
    name: "revoke_key",
    description: "Revokes an API key, and closes what it has open.",
    group: "account",
    effect: "destructive",
    route: "DELETE /api/keys/{keyId}",
    input: z.object({ keyId: Id }),
    output: Nothing,
    async handler({ db, bus, actor }, { keyId }) {
      const { userId } = actor;
      await db.transaction().execute(async (trx) => {
        const own = trx.deleteFrom("apiKeys").where("id", "=", keyId).where("userId", "=", userId);
        const { name } = (await own.returning("name").executeTakeFirst()) ?? notFound("key");
        await record(trx, actor, { action: "key.revoked", keyId, keyName: name });
      });
      await bus.publish("access", { userId });
      return {};
    },
  }),
] as const;
