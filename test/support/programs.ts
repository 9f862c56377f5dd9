import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";

/** A program's path: `named` if that exists, else the first on PATH. */
export const findProgram = (name: string, named = "") =>
  [named, ...(process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))].find((path) =>
    existsSync(path),
  );

/** Ports below those that the system hands out, so that none is taken while its server is being restarted. */
export async function freePorts(count: number) {
  const ports: number[] = [];
  const servers = [];
  while (ports.length < count) {
    const server = createServer().listen(12_000 + Math.floor(Math.random() * 20_000), "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    servers.push(server);
    ports.push((server.address() as AddressInfo).port);
  }
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
