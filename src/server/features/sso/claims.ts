import { Email } from "../accounts/members.ts";
import { Title } from "../fields.ts";

export type Claims = Record<string, unknown>;

/** Whom the provider has signed in. Only `issuer` with `subject` identifies them: addresses change hands. */
export interface Visitor {
  issuer: string;
  subject: string;
  email: string | undefined;
  /** Whether the provider vouches that `email` is theirs. */
  verified: boolean;
  name: string | undefined;
}

const GOOGLE = "https://accounts.google.com";

/** Some providers send a boolean as text. */
const isTrue = (claim: unknown): boolean => claim === true || claim === "true" || claim === "1";

/** Entra ID has no `email_verified`. Its optional `xms_edov` says that the owner of the address's domain is verified. */
const verdictOf = (claims: Claims): unknown => claims.email_verified ?? claims.xms_edov;

/** Okta leaves `email_verified` out of an ID token that comes with an access token, and some leave out the address. */
export const needsUserInfo = (idToken: Claims): boolean => !idToken.email || verdictOf(idToken) === undefined;

/** An address and the verdict on it are taken from one answer, never one from each. */
export function visitorOf(idToken: Claims & { iss: string; sub: string }, userInfo: Claims = {}): Visitor {
  const source = userInfo.email ? userInfo : idToken;
  const given = typeof source.email === "string" ? source.email : "";
  // Lower-casing turns the Kelvin sign into k, and so one mailbox into another.
  const email = /[\u212a\p{Cc}\p{Cs}]/u.test(given) ? undefined : Email.safeParse(given).data;
  // A Google account made with another host's address stays "verified" after its owner has lost that mailbox.
  const isHosted = idToken.iss !== GOOGLE || Boolean(idToken.hd) || Boolean(email?.endsWith("@gmail.com"));
  const name = String(idToken.name ?? userInfo.name ?? "").replace(/[\p{Cc}\p{Cs}]/gu, " ");
  return {
    issuer: idToken.iss,
    subject: idToken.sub,
    email,
    verified: email !== undefined && isTrue(verdictOf(source)) && isHosted,
    name: Title.safeParse(name).data,
  };
}
