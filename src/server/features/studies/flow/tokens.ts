import { Refusal } from "../../../platform/errors.ts";
import type { Services } from "../../services.ts";
import { findSession } from "./load.ts";
import type { Session } from "./session.ts";

const PREFIX = "participant ";

/** Opens one session and nothing else. It is sealed, not stored, so it ends with its session. */
export const participantToken = ({ vault }: Pick<Services, "vault">, sessionId: string): string =>
  Buffer.from(vault.seal(PREFIX + sessionId), "base64").toString("base64url");

function sessionIdIn({ vault }: Pick<Services, "vault">, token: string): string | undefined {
  try {
    const text = vault.open(token);
    return text.startsWith(PREFIX) ? text.slice(PREFIX.length) : undefined;
  } catch {
    return undefined;
  }
}

/** The session as it stands, to read. To change it, load it again in a `StudyChange`. */
export async function identifyParticipant(
  services: Pick<Services, "db" | "vault">,
  token = "",
): Promise<Session> {
  const { db } = services;
  const id = sessionIdIn(services, token);
  const session = id === undefined ? undefined : await findSession(db, id);
  const live = db.selectFrom("pages").select("id").where("trashedAt", "is", null);
  if (session && (await live.where("id", "=", session.row.studyId).executeTakeFirst())) return session;
  throw new Refusal("unauthenticated", "This session does not exist any more.");
}
