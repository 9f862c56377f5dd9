import type { Environment } from "./settings.ts";

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The words on the button. */
  label: string;
  /** Whoever has a verified address at one of these may join without an invitation. */
  domains: string[];
}

export interface SignInSettings {
  oidc: OidcSettings | undefined;
  passwords: boolean;
}

const REQUIRED = ["COTERIE_OIDC_ISSUER", "COTERIE_OIDC_CLIENT_ID", "COTERIE_OIDC_CLIENT_SECRET"];
const OPTIONAL = ["COTERIE_OIDC_LABEL", "COTERIE_OIDC_DOMAINS"];
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function checkIssuer(issuer: string): void {
  const url = URL.parse(issuer);
  const isSecure =
    url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK.includes(url.hostname));
  if (!url || !isSecure || url.search || url.hash || url.username || url.password)
    throw new Error("COTERIE_OIDC_ISSUER must be an https address, like https://accounts.google.com.");
  // Given the document's own address, the client would not check whose document it is.
  if (url.pathname.includes("/.well-known/"))
    throw new Error(
      "COTERIE_OIDC_ISSUER must be the issuer itself: leave out /.well-known/ and what follows.",
    );
  if (
    url.hostname === "login.microsoftonline.com" &&
    /^\/(common|organizations|consumers)\b/i.test(url.pathname)
  )
    throw new Error(
      "COTERIE_OIDC_ISSUER must name one tenant: https://login.microsoftonline.com/TENANT_ID/v2.0.",
    );
}

function readOidc(env: Environment): OidcSettings | undefined {
  const value = (name: string): string => env[name]?.trim() ?? "";
  const given = [...REQUIRED, ...OPTIONAL].find(value);
  if (!given) return undefined;
  const missing = REQUIRED.filter((name) => !value(name));
  if (missing.length > 0) throw new Error(`${given} is set, so sign-in also needs ${missing.join(" and ")}.`);
  const [issuer = "", clientId = "", clientSecret = ""] = REQUIRED.map(value);
  checkIssuer(issuer);
  const domains = value("COTERIE_OIDC_DOMAINS")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const bad = domains.find((domain) => !/^[a-z\d-]+(\.[a-z\d-]+)+$/.test(domain));
  if (bad)
    throw new Error(`COTERIE_OIDC_DOMAINS must list domains, like example.com,example.org; it has "${bad}".`);
  return {
    issuer,
    clientId,
    clientSecret,
    domains,
    label: value("COTERIE_OIDC_LABEL") || "Continue with single sign-on",
  };
}

/** Throws the reason if the settings are incomplete, or would let nobody in. */
export function readSignIn(env: Environment): SignInSettings {
  const oidc = readOidc(env);
  const passwords = env.COTERIE_PASSWORD_SIGN_IN?.trim().toLowerCase() || "on";
  if (passwords !== "on" && passwords !== "off")
    throw new Error(`COTERIE_PASSWORD_SIGN_IN must be on or off; it is "${passwords}".`);
  if (passwords === "off" && !oidc)
    throw new Error(`COTERIE_PASSWORD_SIGN_IN is off, so nobody could sign in. Set ${REQUIRED.join(", ")}.`);
  return { oidc, passwords: passwords === "on" };
}
