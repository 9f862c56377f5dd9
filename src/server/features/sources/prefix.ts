import type { S3 } from "@aws-sdk/client-s3";
import type { SourceLocation } from "../../../shared/sources.ts";
import { isLeftOut } from "../../../shared/transfer.ts";
import { Refusal } from "../../platform/errors.ts";
import { OWN_PREFIX, readObject, type S3Access, type S3Keys, s3Client, serverS3 } from "../../platform/s3.ts";
import type { Environment } from "../../platform/settings.ts";
import { changedSinceScan, type Origin } from "./origin.ts";

type Prefix = Extract<SourceLocation, { kind: "s3" }>;

const KEPT_CLIENTS = 50;
/** By their settings, so that reads share connections. */
const clients = new Map<string, Promise<S3>>();

function clientFor(access: S3Access): Promise<S3> {
  const key = JSON.stringify(access);
  if (clients.size > KEPT_CLIENTS) clients.clear();
  const client = clients.get(key) ?? s3Client(access);
  clients.set(key, client);
  return client;
}

/** The server's own keys go only to the server's own store. */
function accessTo({ endpoint, region }: Prefix, keys: S3Keys | undefined, env: Environment): S3Access {
  if (keys) return { endpoint, region, keys };
  const own = serverS3(env);
  if (endpoint && URL.parse(endpoint)?.href !== URL.parse(own.endpoint ?? "")?.href)
    throw new Refusal("invalid", "Give an access key and a secret key for this store.");
  return { ...own, region: region ?? own.region };
}

/** The objects under a prefix, which is empty or ends in a slash. */
export function prefixOrigin(location: Prefix, keys: S3Keys | undefined, env: Environment): Origin {
  const { bucket: Bucket, prefix: Prefix } = location;
  const client = (): Promise<S3> => clientFor(accessTo(location, keys, env));
  // By name alone, since one store can have many addresses.
  const isOwn = (key: string): boolean => Bucket === env.COTERIE_S3_BUCKET && key.startsWith(OWN_PREFIX);
  return {
    async check() {
      if (isOwn(Prefix)) throw new Refusal("invalid", "That prefix holds Coterie's own files.");
      await (await client()).listObjectsV2({ Bucket, Prefix, MaxKeys: 1 });
    },
    async *list() {
      let ContinuationToken: string | undefined;
      do {
        const page = await (await client()).listObjectsV2({
          Bucket,
          Prefix,
          ContinuationToken,
          MaxKeys: 250,
        });
        yield (page.Contents ?? []).flatMap(({ Key = "", Size = 0, ETag = "", LastModified }) => {
          const path = Key.slice(Prefix.length);
          if (isOwn(Key) || Key.endsWith("/") || path.split("/").some(isLeftOut)) return [];
          return { path, size: Size, modifiedAt: LastModified?.getTime() ?? null, stamp: ETag };
        });
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
    },
    async *read({ path, stamp }, range) {
      try {
        yield* readObject(await client(), { Bucket, Key: Prefix + path, IfMatch: stamp }, range);
      } catch (error) {
        throw (error as Error).name === "PreconditionFailed" ? changedSinceScan() : error;
      }
    },
  };
}
