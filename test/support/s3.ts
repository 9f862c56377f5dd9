import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { s3Client } from "../../src/server/platform/s3.ts";
import { findProgram, freePorts } from "./programs.ts";

/** SeaweedFS's program, if there is one. Pass it and `NO_WEED` to `suiteNeeding`. */
export const WEED = findProgram("weed", process.env.WEED_PATH);
export const NO_WEED = "Install SeaweedFS, and put `weed` on PATH or name it in WEED_PATH.";

const PORTS = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/** A real S3 server on loopback, with one empty bucket. `env` makes Coterie store its files there. Call `stop`. */
export async function startS3(triesLeft = 3): Promise<Awaited<ReturnType<typeof tryS3>>> {
  // Another process can take a port between its being found free and SeaweedFS listening on it.
  return triesLeft > 1 ? tryS3().catch(() => startS3(triesLeft - 1)) : tryS3();
}

async function tryS3() {
  const dir = mkdtempSync(join(tmpdir(), "coterie-s3-"));
  const keys = { accessKeyId: "test-access-key", secretAccessKey: "test-secret-key" };
  const credentials = [{ accessKey: keys.accessKeyId, secretKey: keys.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities }));
  const ports = await freePorts(PORTS.length);
  const flags = {
    ...Object.fromEntries(PORTS.map((name, index) => [name, ports[index]])),
    dir,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 1024,
    "volume.max": 100,
    "volume.minFreeSpace": 0,
    "filer.localSocket": join(dir, "filer.sock"),
    s3: true,
    "s3.ip.bind": "127.0.0.1",
    "s3.port.iceberg": 0,
    "s3.config": join(dir, "s3.json"),
    "s3.localSocket": join(dir, "s3.sock"),
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const child = spawn(WEED ?? "weed", [`-logdir=${dir}`, "server", ...args], {
    cwd: dir,
    env: {},
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  const endpoint = `http://127.0.0.1:${ports[PORTS.indexOf("s3.port")]}`;
  const client = await s3Client({ endpoint, keys });
  const bucket = "files";
  async function stop() {
    client.destroy();
    child.kill("SIGKILL");
    await exited;
    rmSync(dir, { recursive: true, force: true });
    // It makes these whatever it is told.
    for (const [index, name] of PORTS.entries())
      rmSync(`/tmp/seaweedfs-${name.split(".")[0]}-grpc-${ports[index]}.sock`, { force: true });
  }
  // It answers before it can store anything.
  for (const deadline = Date.now() + 90_000; ; await setTimeout(200)) {
    try {
      await client.headBucket({ Bucket: bucket }).catch(() => client.createBucket({ Bucket: bucket }));
      await client.putObject({ Bucket: bucket, Key: "ready", Body: "x".repeat(10_000) });
      await client.deleteObject({ Bucket: bucket, Key: "ready" });
      break;
    } catch (error) {
      if (child.exitCode === null && Date.now() < deadline) continue;
      await stop();
      throw error;
    }
  }
  const env = {
    COTERIE_S3_BUCKET: bucket,
    COTERIE_S3_ENDPOINT: endpoint,
    AWS_ACCESS_KEY_ID: keys.accessKeyId,
    AWS_SECRET_ACCESS_KEY: keys.secretAccessKey,
  };
  return { endpoint, keys, bucket, client, env, stop };
}
