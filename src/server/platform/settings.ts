import { resolve } from "node:path";
import { type Network, readNetwork } from "./network.ts";
import { readSignIn, type SignInSettings } from "./sign-in-settings.ts";

export type Environment = Record<string, string | undefined>;

export interface Settings {
  dataDir: string;
  /** PostgreSQL's address; SQLite in the data folder when absent. */
  databaseUrl: string | undefined;
  /** Valkey's or Redis's address, when this is one node of several. */
  redisUrl: string | undefined;
  /** The origin that people reach the server at, when it differs from the request's own. */
  publicUrl: string | undefined;
  network: Network;
  signIn: SignInSettings;
  /** For the variables that belong to one feature. */
  env: Environment;
}

export function readSettings(dataDir: string, env: Environment): Settings {
  const publicUrl = env.COTERIE_PUBLIC_URL;
  if (publicUrl && !(/^https?:\/\/[^/]+\/?$/i.test(publicUrl) && URL.canParse(publicUrl))) {
    throw new Error(
      `COTERIE_PUBLIC_URL must be an address with no path, like https://example.com; it is "${publicUrl}".`,
    );
  }
  return {
    dataDir: resolve(dataDir),
    databaseUrl: env.DATABASE_URL || undefined,
    redisUrl: env.REDIS_URL || undefined,
    publicUrl: publicUrl ? new URL(publicUrl).origin : undefined,
    signIn: readSignIn(env),
    network: readNetwork(env, publicUrl),
    env,
  };
}
