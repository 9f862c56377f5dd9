import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ApiError, type Client, createClient } from "../shared/client.ts";

export interface Login {
  url: string;
  key: string;
}

function loginFile(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return join(XDG_CONFIG_HOME || APPDATA || join(homedir(), ".config"), "coterie", "login.json");
}

/** A server's origin, from its address as people type it or copy it from the browser. */
export function serverUrl(typed: string): string {
  const address = typed.trim();
  const scheme = /^(localhost|127\.0\.0\.1|\[::1\])(:|\/|$)/i.test(address) ? "http://" : "https://";
  const url = URL.parse(address.includes("://") ? address : scheme + address);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.origin;
  throw new Error(`"${typed}" is not a server's address, like https://coterie.example.com.`);
}

/** Only its owner can read the file. Gives its path. */
export async function saveLogin(login: Login): Promise<string> {
  const file = loginFile();
  const draft = `${file}.${process.pid}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(draft, `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600, flush: true });
  await rename(draft, file);
  return file;
}

async function savedLogin(): Promise<Partial<Login>> {
  try {
    return { ...JSON.parse(await readFile(loginFile(), "utf8")) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw new Error(`${loginFile()} cannot be read. Run \`coterie login\` again.`);
  }
}

export async function findLogin(): Promise<Login> {
  const { COTERIE_URL, COTERIE_KEY } = process.env;
  const saved = COTERIE_URL && COTERIE_KEY ? {} : await savedLogin();
  const url = COTERIE_URL ? serverUrl(COTERIE_URL) : saved.url;
  if (!url) throw new Error("Run `coterie login` first, or set COTERIE_URL and COTERIE_KEY.");
  // A saved key goes only to the server that issued it.
  const key = COTERIE_KEY?.trim() || (url === saved.url ? saved.key : undefined);
  if (!key) throw new Error(`There is no key for ${url}. Run \`coterie login\`, or set COTERIE_KEY.`);
  return { url, key };
}

/** Runs `work`, and words a failure to talk to the server at `url`. */
export async function talkingTo<T>(url: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof SyntaxError || (error instanceof ApiError && error.code === "unavailable"))
      throw new Error(
        `${url} did not answer as a Coterie server does. ${error instanceof ApiError ? error.message : ""}`.trim(),
      );
    if (!(error instanceof TypeError && error.cause instanceof Error)) throw error;
    const { message, code }: NodeJS.ErrnoException = error.cause;
    throw new Error(`The connection to ${url} failed: ${message || code}.`);
  }
}

export const clientOf = ({ url, key }: Login): Client =>
  createClient({ url, headers: { authorization: `Bearer ${key}` } });

/** Runs `work` against the server that the environment names, or else the one that `login` saved. */
export async function withServer<T>(work: (api: Client) => Promise<T>): Promise<T> {
  const login = await findLogin();
  return talkingTo(login.url, () => work(clientOf(login)));
}

/** `withServer`, for work that needs the scope that `login` leaves out unless asked. */
export function withDeleteScope<T>(work: (api: Client) => Promise<T>): Promise<T> {
  return withServer(work).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.message.includes('"delete" scope'))) throw error;
    throw new Error(`${error.message} Run \`coterie login --scopes read,write,delete,agent:run\`.`);
  });
}
