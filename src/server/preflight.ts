/** What a command tries before it begins, so that a wrong setting is named at once. */
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { openDatabase } from "./platform/database.ts";
import { s3Blobs, serverS3 } from "./platform/s3.ts";
import type { Settings } from "./platform/settings.ts";

const BUCKET_MS = 3000;

/** `AccessDenied` is not one of these: AWS says it of a missing key to whoever may not list the bucket. */
const WRONG_SETTING: Record<string, string> = {
  NoSuchBucket: "COTERIE_S3_BUCKET names a bucket that does not exist. Create it, or correct the name.",
  InvalidAccessKeyId: "The S3 store does not know AWS_ACCESS_KEY_ID.",
  SignatureDoesNotMatch: "The S3 store does not accept AWS_SECRET_ACCESS_KEY.",
};

export async function checkDatabase(settings: Settings): Promise<void> {
  if (!settings.databaseUrl) return;
  const db = await openDatabase(settings);
  try {
    await sql`select 1`.execute(db);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason =
      code === "ERR_INVALID_URL"
        ? "it must be like postgres://user:password@host/name, with any / # or ? in the password percent-encoded."
        : // A host with several addresses fails with only a code.
          message || code;
    throw new Error(`DATABASE_URL cannot be used: ${reason}`, { cause });
  } finally {
    await db.destroy();
  }
}

/** A store that is down or slow passes, since all but files works without it. So do keys that the SDK must look for. */
async function checkBucket({ env }: Settings): Promise<void> {
  const access = serverS3(env);
  if (!env.COTERIE_S3_BUCKET || !access.keys) return;
  const absent = s3Blobs(env.COTERIE_S3_BUCKET, access).read("absent")[Symbol.asyncIterator]();
  await Promise.race([absent.next(), sleep(BUCKET_MS, undefined, { ref: false })]).catch((cause: Error) => {
    if (WRONG_SETTING[cause.name]) throw new Error(WRONG_SETTING[cause.name], { cause });
  });
}

export async function checkStores(settings: Settings): Promise<void> {
  await checkDatabase(settings);
  await checkBucket(settings);
}
