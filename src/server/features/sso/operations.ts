import { z } from "zod";
import { LIMITS } from "../../../shared/limits.ts";
import type { SignInProblem } from "../../../shared/sign-in.ts";
import { exclusively } from "../../platform/database.ts";
import { Refusal } from "../../platform/errors.ts";
import { countAttempt } from "../../platform/rate-limit.ts";
import { newToken } from "../../platform/secrets.ts";
import type { OidcSettings } from "../../platform/sign-in-settings.ts";
import { admit, recordRefusal } from "../accounts/members.ts";
import { Nothing, operation, type PublicContext } from "../operation.ts";
import { admitVisitor, userOfVisitor } from "./admission.ts";
import type { Visitor } from "./claims.ts";
import { Denied } from "./denied.ts";
import { authorizationUrl, identifyVisitor } from "./provider.ts";

const START = "/api/auth/oidc/start";
const CALLBACK = "/api/auth/oidc/callback";
const COOKIE = "coterie_sign_in";
/** With the rest of an attempt, this keeps the cookie under the 4 KB that browsers store. */
const NEXT_CHARS = 2000;

/** A sign-in under way. It is sealed into a cookie, so any node can finish it, but only for the browser that began. */
const Attempt = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  redirectUri: z.string(),
  next: z.string(),
  token: z.string().optional(),
  expiresAt: z.number(),
});
type Attempt = z.infer<typeof Attempt>;

const REFUSALS: Partial<Record<SignInProblem, string>> = {
  unverified: "the address is not verified",
  not_invited: "they have no invitation",
  removed: "they have been removed",
  other_account: "the address is connected to another account",
  password_first: "they must first show that they hold the account with that address",
  wrong_address: "their link is for another address",
  link_expired: "their link is no longer valid",
};

/** `path` as an address on this server; its front page if `path` would lead anywhere else. */
function ownUrl(origin: string, path = "/"): string {
  const href = URL.parse(path, origin)?.href ?? "";
  return href.startsWith(`${origin}/`) && href.length <= NEXT_CHARS ? href : `${origin}/`;
}

function openAttempt({ vault, http }: PublicContext): Attempt | undefined {
  try {
    return Attempt.parse(JSON.parse(vault.open(http.cookie(COOKIE) ?? "")));
  } catch {
    return undefined;
  }
}

/** Sends the browser where `step` says or, if that is denied, back to the screen that it came from. */
async function redirecting(
  { db, http, log, settings }: PublicContext,
  { next, token }: Partial<Attempt>,
  step: (oidc: OidcSettings) => Promise<string>,
): Promise<Record<string, never>> {
  let location: string;
  try {
    if (!settings.signIn.oidc) throw new Denied("off");
    await countAttempt(db, [{ key: `sso ${http.address}`, ...LIMITS.sso.requests }]).catch(
      (error: unknown) => {
        throw error instanceof Refusal && error.code === "rate_limited" ? new Denied("busy") : error;
      },
    );
    location = await step(settings.signIn.oidc);
  } catch (error) {
    if (!(error instanceof Denied)) throw error;
    const { problem, detail } = error;
    if (detail) log.warn({ problem, detail }, "A sign-in through the identity provider failed");
    const back = new URL(token && problem !== "link_expired" ? `/join/${token}` : "/sign-in", http.origin);
    back.searchParams.set("problem", problem);
    if (problem === "password_first")
      back.searchParams.set("next", `${http.origin}${START}?${new URLSearchParams({ next: next ?? "" })}`);
    else if (next && next !== `${http.origin}/`) back.searchParams.set("next", next);
    location = back.href;
  }
  http.setHeaders({ location });
  return {};
}

async function signIn(
  { db, bus, http }: PublicContext,
  visitor: Visitor,
  entry: Parameters<typeof admitVisitor>[2],
): Promise<void> {
  const how = { method: "provider", address: http.address } as const;
  try {
    const { session, changed } = await exclusively(db, "tree", async (trx) => {
      const { userId, events } = await admitVisitor(trx, visitor, entry);
      return { session: await admit(trx, userId, how, events), changed: events.length > 0 };
    });
    if (changed) await bus.publish("access", {});
    http.setSession(session);
  } catch (error) {
    if (error instanceof Denied) {
      const memberId = (await userOfVisitor(db, visitor))?.id;
      await recordRefusal(db, { ...how, memberId, email: visitor.email, reason: REFUSALS[error.problem] });
    }
    throw error;
  }
}

export const ssoOperations = [
  operation({
    name: "start_sso",
    description:
      "For a browser: redirects to the OpenID Connect provider, or back to the sign-in page with a `problem`.",
    group: "public",
    effect: "write",
    route: `GET ${START}`,
    status: 303,
    input: z.object({
      next: z.string().optional().describe("The path on this server to open afterwards."),
      token: z
        .string()
        .regex(/^\w{1,200}$/)
        .optional()
        .describe("An invitation's or a reset link's."),
    }),
    output: Nothing,
    handler(context, { token, ...input }) {
      const { http, vault } = context;
      const seconds = LIMITS.sso.minutes * 60;
      const attempt: Attempt = {
        state: newToken(),
        nonce: newToken(),
        verifier: newToken(),
        redirectUri: http.origin + CALLBACK,
        next: ownUrl(http.origin, input.next),
        token,
        expiresAt: Date.now() + seconds * 1000,
      };
      return redirecting(context, attempt, async (oidc) => {
        const url = await authorizationUrl(oidc, attempt);
        http.setCookie(COOKIE, vault.seal(JSON.stringify(attempt)), seconds);
        return url;
      });
    },
  }),
  operation({
    name: "finish_sso",
    description: "Where the OpenID Connect provider sends the browser back. Starts a session, and redirects.",
    group: "public",
    effect: "write",
    route: `GET ${CALLBACK}`,
    status: 303,
    input: z.object({ code: z.string(), state: z.string(), iss: z.string(), error: z.string() }).partial(),
    output: Nothing,
    handler(context, { error, ...answer }) {
      const attempt = openAttempt(context);
      return redirecting(context, attempt ?? {}, async (oidc) => {
        if (!attempt || attempt.state !== answer.state || attempt.expiresAt < Date.now())
          throw new Denied("expired");
        context.http.setCookie(COOKIE, "", 0);
        if (error) {
          const isDown = error === "server_error" || error === "temporarily_unavailable";
          throw new Denied(
            isDown ? "unreachable" : "declined",
            `The provider answered ${error.slice(0, 100)}`,
          );
        }
        const visitor = await identifyVisitor(oidc, attempt, answer);
        await signIn(context, visitor, {
          token: attempt.token,
          session: context.http.session,
          domains: oidc.domains,
        });
        return attempt.next;
      });
    },
  }),
] as const;
