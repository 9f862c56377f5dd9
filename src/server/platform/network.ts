import { BlockList, isIP } from "node:net";
import type { Environment } from "./settings.ts";

/** Which names the server answers to, and whose word it takes for a caller's address. */
export interface Network {
  /** In lower case. `*.example.com` stands for the names under it, and `*` for all. */
  hosts: string[];
  /** The proxies' addresses, or how many stand in front of the server. */
  proxies: BlockList | number;
}

const RANGES = new Map([
  ["loopback", ["127.0.0.0/8", "::1"]],
  ["private", ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]],
]);

const listed = (text = ""): string[] => text.toLowerCase().match(/[^\s,]+/g) ?? [];
const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** The name in a Host header, without its port or final dot. Empty if it is malformed. */
const nameOf = (host: string): string =>
  /^(\[[\da-f:.]+\]|[\w.-]*[\w-])\.?(?::\d*)?$/i.exec(host)?.[1]?.toLowerCase() ?? "";

function readHosts(text: string | undefined): string[] {
  return listed(text).map((entry) => {
    if (entry === "*") return entry;
    const wildcard = entry.startsWith("*.") ? "*." : "";
    const name = nameOf(entry.slice(wildcard.length));
    if (name) return wildcard + name;
    throw new Error(`COTERIE_ALLOWED_HOSTS must list names, like notes.example.com; it has "${entry}".`);
  });
}

function readProxies(text = ""): BlockList | number {
  if (/^\s*\d?\s*$/.test(text)) return Number(text);
  const proxies = new BlockList();
  for (const entry of listed(text).flatMap((name) => RANGES.get(name) ?? name)) {
    const [, address = "", bits] = /^([^/]*)(?:\/(\d+))?$/.exec(entry) ?? [];
    const most = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(bits) > most)
      throw new Error(
        `COTERIE_TRUSTED_PROXIES must be a number of proxies, or list addresses, ranges like 10.0.0.0/8, "loopback" or "private"; it has "${entry}".`,
      );
    proxies.addSubnet(address, Number(bits ?? most), familyOf(address));
  }
  return proxies;
}

export const readNetwork = (env: Environment, publicUrl: string | undefined): Network => ({
  hosts: [...readHosts(env.COTERIE_ALLOWED_HOSTS), ...(publicUrl ? [nameOf(new URL(publicUrl).host)] : [])],
  proxies: readProxies(env.COTERIE_TRUSTED_PROXIES),
});

/**
 * Whether a Host header names this server. A site can point its own name here, and is then same-origin with it;
 * but no site's name is an address, ends in `.localhost`, or has no dot, as containers' and upstreams' names do.
 */
export function isOwnHost({ hosts }: Network, host: string): boolean {
  const name = nameOf(host);
  if (!name) return false;
  if (!name.includes(".") || name.startsWith("[") || isIP(name) || name.endsWith(".localhost")) return true;
  return hosts.some((own) => (own.startsWith("*") ? name.endsWith(own.slice(1)) : own === name));
}

/** Some proxies add the port, and a socket that takes both families writes IPv4 as IPv6. */
const bare = (address: string): string =>
  address
    .trim()
    .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2")
    .replace(/^::ffff:(?=[\d.]+$)/i, "");

/**
 * Who is calling. Each proxy adds its own caller to the end of X-Forwarded-For, so the list is read from there, and
 * only while a trusted proxy is speaking: what comes before is whatever the caller chose to send.
 */
export function callerAddress({ proxies }: Network, peer: string, forwardedFor = ""): string {
  const chain = forwardedFor.split(",");
  let address = bare(peer);
  for (let hops = 0; ; hops++) {
    const trusted = typeof proxies === "number" ? hops < proxies : proxies.check(address, familyOf(address));
    const next = trusted ? bare(chain.pop() ?? "") : "";
    if (!isIP(next)) return address;
    address = next;
  }
}
