import { hostname } from "node:os";
import { createClient, type Input, type Output } from "../shared/client.ts";
import { clientOf, saveLogin, serverUrl, talkingTo } from "./connection.ts";
import { ask, pipedSecret, print } from "./terminal.ts";

interface Options {
  url?: string;
  email?: string;
  passwordStdin?: boolean;
  keyStdin?: boolean;
  scopes: string;
  json?: boolean;
}

const FLAGS = "--email with --password-stdin, or --key-stdin";

/** The session lasts only as long as it takes to make the key, and the password is never stored. */
async function makeKey(url: string, email: string, password: string, scopes: string): Promise<string> {
  const response = await createClient({ url }).fetch("POST /api/auth/sign-in/email", { email, password });
  const cookie = response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  const session = createClient({ url, headers: { cookie } });
  try {
    const { key } = await session("POST /api/keys", {
      name: `Command line on ${hostname()}`,
      // The server checks them.
      scopes: scopes.split(/[\s,]+/).filter(Boolean) as Input<"POST /api/keys">["scopes"],
    });
    return key;
  } finally {
    await session("POST /api/auth/sign-out");
  }
}

async function obtainKey(
  url: string,
  options: Options,
  { sso, passwords }: Output<"GET /api/auth/status">,
): Promise<string> {
  if (options.keyStdin) return pipedSecret();
  const advice = `sign in with a browser, make an API key at ${url}/settings/keys, and`;
  if (!passwords) {
    if (options.email || !process.stdin.isTTY)
      throw new Error(`This server takes no passwords: ${advice} give it with --key-stdin.`);
    console.error(`This server takes no passwords: ${advice} paste it here.`);
    return ask("API key: ", "--key-stdin", { secret: true });
  }
  if (sso && !options.email) console.error(`If you use single sign-on, ${advice} use that.`);
  if (options.passwordStdin && !options.email) throw new Error("--password-stdin needs --email.");
  const email = options.email ?? (await ask("Email (or Enter to paste an API key): ", FLAGS)).trim();
  if (!email) return ask("API key: ", FLAGS, { secret: true });
  const password = options.passwordStdin
    ? await pipedSecret()
    : await ask("Password: ", FLAGS, { secret: true });
  return makeKey(url, email, password, options.scopes);
}

export async function login(options: Options): Promise<void> {
  const url = serverUrl(
    options.url || process.env.COTERIE_URL || (await ask("Server address: ", "the server's address")),
  );
  await talkingTo(url, async () => {
    // A wrong address shows before anyone types a password for it.
    const status = await createClient({ url })("GET /api/auth/status");
    const key = (await obtainKey(url, options, status)).trim();
    if (!/^[!-~]+$/.test(key)) throw new Error("That is not an API key.");
    const { user } = await clientOf({ url, key })("GET /api/me");
    const file = await saveLogin({ url, key });
    print(options.json, { url, user, file }, [
      `Signed in to ${url} as ${user.email}. The key is in ${file}.`,
    ]);
  });
}
