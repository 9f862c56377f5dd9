import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import { Refusal } from "../../platform/errors.ts";
import type { Settings } from "../../platform/settings.ts";

const { min, max } = LIMITS.passwordChars;
export const Password = z.string().min(min, `must have at least ${min} characters`).max(max);

/** The stored hash of a member who signs in through the identity provider alone. No password matches it. */
export const NO_PASSWORD = "";

export function requirePasswords({ signIn }: Settings): void {
  if (signIn.passwords) return;
  throw new Refusal(
    "forbidden",
    "Password sign-in is off on this server. Use single sign-on in a browser, or an API key from Settings.",
  );
}

/** One of OWASP's equivalent settings for scrypt. They are stored with each hash, so they can be raised. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

function derive(password: string, salt: string, cost: typeof COST): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize("NFKC"), salt, 32, cost, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return JSON.stringify({ cost: COST, salt, key: (await derive(password, salt, COST)).toString("hex") });
}

/** Takes as long for an account that does not exist, so that timing does not tell which do. */
export async function verifyPassword(password: string, hash: string | undefined): Promise<boolean> {
  const { cost, salt, key } = hash ? JSON.parse(hash) : { cost: COST, salt: "", key: undefined };
  const derived = await derive(password, salt, cost);
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "hex"));
}
