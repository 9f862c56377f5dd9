/**
 * Why a sign-in through the provider ended without a session. Only the code travels in the address, so a link
 * cannot put words of its own on the sign-in page.
 */
export const SIGN_IN_PROBLEMS = {
  off: "This server has no identity provider. Sign in with your password.",
  busy: "There have been too many sign-ins from your network. Try again in a few minutes.",
  unreachable: "The identity provider cannot be reached. Try again in a moment.",
  declined:
    "The identity provider did not sign you in. Try again, or ask its admin whether you may use Coterie.",
  expired: "That sign-in took too long, or was started in another tab or browser. Try again.",
  failed:
    "The identity provider's answer could not be used. Try again; the server's log has the reason for an admin.",
  unverified: "The identity provider has not verified your email address. Ask its admin to verify it.",
  not_invited: "That account is not a member of this workspace. Ask an admin for an invitation.",
  removed: "You are no longer a member of this workspace. Ask an admin for an invitation to your address.",
  other_account:
    "Your address is connected to another account at the identity provider. Ask an admin for a reset link.",
  password_first:
    "An account with your address was made with a password. Sign in with that once to connect the two, or ask an admin for a reset link.",
  wrong_address: "This link is for another email address. Use the account that has that address.",
  link_expired: "That link has been used or has expired. Ask for a new one.",
} as const;

export type SignInProblem = keyof typeof SIGN_IN_PROBLEMS;

export const explainSignIn = (code: string): string =>
  SIGN_IN_PROBLEMS[Object.hasOwn(SIGN_IN_PROBLEMS, code) ? (code as SignInProblem) : "failed"];
