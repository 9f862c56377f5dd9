import type { Readable } from "node:stream";
import type { S3 } from "@aws-sdk/client-s3";
import { type Blobs, type ByteRange, inParts } from "./blobs.ts";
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
  // On Node 20 it would put nine lines about its own future versions among the log's JSON.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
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

/** S3 takes no part under 5 MiB, except the last. */
const PART_BYTES = 8 * 1024 ** 2;

async function writeObject(
  client: S3,
  object: { Bucket: string; Key: string },
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  let UploadId: string | undefined;
  const Parts: { PartNumber: number; ETag: string | undefined }[] = [];
  try {
    for await (const Body of inParts(chunks, PART_BYTES)) {
      if (!UploadId && Body.length < PART_BYTES) return void (await client.putObject({ ...object, Body }));
      if (Body.length === 0) break;
      UploadId ??= (await client.createMultipartUpload(object)).UploadId;
      const PartNumber = Parts.length + 1;
      Parts.push({
        PartNumber,
        ETag: (await client.uploadPart({ ...object, UploadId, PartNumber, Body })).ETag,
      });
    }
    await client.completeMultipartUpload({ ...object, UploadId, MultipartUpload: { Parts } });
  } catch (error) {
    // The first failure is the one to report.
    if (UploadId) await client.abortMultipartUpload({ ...object, UploadId }).catch(() => {});
    throw error;
  }
}

/** Coterie's own objects are under this prefix, so the bucket can hold others. */
export const OWN_PREFIX = "coterie/";

export function s3Blobs(Bucket: string, access: S3Access): Blobs {
  let loading: Promise<S3> | undefined;
  const client = (): Promise<S3> => (loading ??= s3Client(access));
  return {
    write: async (key, chunks) => writeObject(await client(), { Bucket, Key: OWN_PREFIX + key }, chunks),
    async *read(key, range) {
      yield* readObject(await client(), { Bucket, Key: OWN_PREFIX + key }, range);
    },
    async remove(key) {
      await (await client()).deleteObject({ Bucket, Key: OWN_PREFIX + key });
    },
  };
}
