import { Readable } from "node:stream";
import type { S3 } from "@aws-sdk/client-s3";
import type { Blobs, ByteRange } from "./blobs.ts";
import type { Environment } from "./settings.ts";

export interface S3Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

export interface S3Access {
  /** AWS itself when absent. */
  endpoint?: string | undefined;
  region?: string | undefined;
  /** When absent, the SDK looks for the machine's own, such as a role's. */
  keys?: S3Keys | undefined;
}

/** The store and the keys that the server was started with. */
export function serverS3(env: Environment): S3Access {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  return {
    endpoint: env.COTERIE_S3_ENDPOINT || undefined,
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION,
    keys:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined }
        : undefined,
  };
}

export async function s3Client({ endpoint, region, keys }: S3Access): Promise<S3> {
  const { S3 } = await import("@aws-sdk/client-s3");
  return new S3({
    endpoint,
    region: region || "us-east-1",
    credentials: keys,
    forcePathStyle: endpoint !== undefined,
    followRegionRedirects: true,
    // Many compatible stores refuse the checksums that the SDK would add.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: {
      connectionTimeout: 10_000,
      socketTimeout: 120_000,
      // Each paused video holds a socket, and a pool of the default 50 would make every other read wait.
      httpAgent: { maxSockets: Number.POSITIVE_INFINITY },
      httpsAgent: { maxSockets: Number.POSITIVE_INFINITY },
    },
  });
}

export async function* readObject(
  client: S3,
  object: { Bucket: string; Key: string; IfMatch?: string },
  range?: ByteRange,
): AsyncGenerator<Uint8Array> {
  const { Body } = await client.getObject({ ...object, Range: range && `bytes=${range.start}-${range.end}` });
  yield* Body as Readable;
}

/** Coterie's own objects are under this prefix, so the bucket can hold others. */
export const OWN_PREFIX = "coterie/";

export function s3Blobs(Bucket: string, access: S3Access): Blobs {
  let loading: Promise<S3> | undefined;
  const client = (): Promise<S3> => (loading ??= s3Client(access));
  return {
    async write(key, chunks) {
      const { Upload } = await import("@aws-sdk/lib-storage");
      const params = { Bucket, Key: OWN_PREFIX + key, Body: Readable.from(chunks, { objectMode: false }) };
      await new Upload({ client: await client(), params, queueSize: 1 }).done();
    },
    async *read(key, range) {
      yield* readObject(await client(), { Bucket, Key: OWN_PREFIX + key }, range);
    },
    async remove(key) {
      await (await client()).deleteObject({ Bucket, Key: OWN_PREFIX + key });
    },
  };
}
