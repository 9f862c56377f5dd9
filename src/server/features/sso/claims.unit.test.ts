import { expect, test } from "vitest";
import { readSignIn } from "../../platform/sign-in-settings.ts";
import { needsUserInfo, visitorOf } from "./claims.ts";

const email = "ann@example.com";
const GOOGLE = "https://accounts.google.com";

test.each([
  ["Google Workspace", { iss: GOOGLE, email, email_verified: true, hd: "example.com" }, undefined, true],
  ["Gmail", { iss: GOOGLE, email: "ann@gmail.com", email_verified: true }, undefined, true],
  ["a Google account at another mail host", { iss: GOOGLE, email, email_verified: true }, undefined, false],
  ["Entra ID by default", { email, preferred_username: email }, { email }, false],
  ["Entra ID with xms_edov", { email, xms_edov: true }, undefined, true],
  ["Entra ID with an unverified domain", { email, xms_edov: false }, undefined, false],
  ["Okta's thin token", { email }, { email, email_verified: true }, true],
  ["Keycloak, verified", { email, email_verified: true }, undefined, true],
  ["Keycloak, not verified", { email, email_verified: false }, undefined, false],
  ["a verdict as text", { email, email_verified: "false" }, undefined, false],
  ["a verdict apart from its address", { email_verified: true }, { email }, false],
  [
    "an address that lower-cases into another",
    { email: "\u212aim@example.com", email_verified: true },
    undefined,
    false,
  ],
])("%s", (_, claims, userInfo, verified) => {
  const idToken = { iss: "https://id.example", sub: "1", ...claims };
  expect(needsUserInfo(idToken)).toBe(userInfo !== undefined);
  expect(visitorOf(idToken, userInfo).verified).toBe(verified);
});

const whole = {
  COTERIE_OIDC_ISSUER: GOOGLE,
  COTERIE_OIDC_CLIENT_ID: "id",
  COTERIE_OIDC_CLIENT_SECRET: "secret",
};

test.each([
  [{ COTERIE_OIDC_ISSUER: GOOGLE }, "needs COTERIE_OIDC_CLIENT_ID and COTERIE_OIDC_CLIENT_SECRET"],
  [{ COTERIE_OIDC_DOMAINS: "example.com" }, "needs COTERIE_OIDC_ISSUER"],
  [{ COTERIE_PASSWORD_SIGN_IN: "off" }, "nobody could sign in"],
  [{ ...whole, COTERIE_PASSWORD_SIGN_IN: "no" }, "on or off"],
  [{ ...whole, COTERIE_OIDC_ISSUER: "http://id.example" }, "https"],
  [{ ...whole, COTERIE_OIDC_ISSUER: `${GOOGLE}/.well-known/openid-configuration` }, "the issuer itself"],
  [{ ...whole, COTERIE_OIDC_ISSUER: "https://login.microsoftonline.com/common/v2.0" }, "one tenant"],
  [{ ...whole, COTERIE_OIDC_DOMAINS: "*.example.com" }, '"*.example.com"'],
])("the settings %j are refused", (env, reason) => {
  expect(() => readSignIn(env)).toThrow(reason);
});
