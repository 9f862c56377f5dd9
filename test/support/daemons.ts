/** Real servers on loopback that a test can kill and start again. Call `remove` on each when done. */
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { findProgram, freePorts } from "./programs.ts";

export const VALKEY = findProgram("valkey-server") ?? findProgram("redis-server");
export const NGINX = findProgram("nginx");
export const INITDB = findProgram("initdb");

const NOBODY = 65534;

async function accepts(port: number) {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect").finally(() => socket.destroy());
}

async function daemon(
  dir: string,
  [program = "", ...args]: (string | undefined)[],
  isUp: () => Promise<void>,
  { stopWith = "SIGKILL", ...options }: SpawnOptions & { stopWith?: NodeJS.Signals } = {},
) {
  let child: ChildProcess;
  let exited: Promise<unknown>;
  const stop = async () => {
    child.kill(stopWith);
    await exited;
  };
  async function start() {
    child = spawn(program, args as string[], { cwd: dir, stdio: "ignore", ...options });
    exited = once(child, "exit");
    for (const deadline = Date.now() + 90_000; ; await sleep(50)) {
      try {
        return await isUp();
      } catch (cause) {
        if (child.exitCode === null && Date.now() < deadline) continue;
        await stop();
        throw new Error(`${program} did not start.`, { cause });
      }
    }
  }
  await start();
  return { start, stop, remove: () => stop().then(() => rmSync(dir, { recursive: true, force: true })) };
}

const folder = (name: string) => mkdtempSync(join(tmpdir(), `coterie-${name}-`));

export async function startValkey() {
  const [port = 0] = await freePorts(1);
  const command = [VALKEY, "--bind", "127.0.0.1", "--port", `${port}`, "--save", ""];
  return {
    ...(await daemon(folder("valkey"), command, () => accepts(port))),
    url: `redis://127.0.0.1:${port}`,
  };
}

/** Its `stop` is a crash: the next start recovers from the write-ahead log. */
export async function startPostgres() {
  const dir = folder("postgres");
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  const flags = ["-U", "coterie", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"];
  execFileSync(INITDB ?? "", ["-D", dir, ...flags], { ...user, cwd: dir, stdio: "ignore" });
  const [port] = await freePorts(1);
  const url = `postgres://coterie@127.0.0.1:${port}/postgres`;
  const command = [
    join(realpathSync(INITDB ?? ""), "../postgres"),
    "-D",
    dir,
    "-h",
    "127.0.0.1",
    "-p",
    `${port}`,
    "-k",
    dir,
  ];
  const isUp = async () => {
    const client = new pg.Client(url);
    await client.connect().finally(() => client.end());
  };
  return { ...(await daemon(dir, command, isUp, { ...user, stopWith: "SIGQUIT" })), url };
}

/** The documented proxy, with only its addresses changed. */
export async function startNginx(port: number, nodePorts: number[]) {
  const dir = folder("nginx");
  const site = readFileSync(new URL("../../deploy/nginx.conf", import.meta.url), "utf8")
    .replace(/node(\d):3000/g, (_, number) => `127.0.0.1:${nodePorts[number - 1]}`)
    .replace("listen 8080", `listen 127.0.0.1:${port}`);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${dir};`);
  const main = `daemon off; master_process off; pid nginx.pid; events { worker_connections 4096; }`;
  writeFileSync(join(dir, "nginx.conf"), `${main} http { access_log off; ${paths.join(" ")}\n${site} }`);
  const command = [NGINX, "-p", dir, "-c", "nginx.conf", "-e", "error.log"];
  return { ...(await daemon(dir, command, () => accepts(port))), url: `http://127.0.0.1:${port}` };
}
