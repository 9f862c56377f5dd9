import { z } from "zod";
import { LIMITS } from "../../../../shared/limits.ts";
import { defaultState } from "../../../../shared/studies/state.ts";
import { authenticate } from "../../../access/credentials.ts";
import { notFound, Refusal } from "../../../platform/errors.ts";
import { newId } from "../../../platform/ids.ts";
import { hashToken } from "../../../platform/secrets.ts";
import type { PublicContext } from "../../operation.ts";
import { Account, signIn } from "./accounts.ts";
import { changeStudy, type StudyChange } from "./change.ts";
import { settle } from "./clock.ts";
import { loadVersion } from "./load.ts";
import { enterPage } from "./navigation.ts";
import type { Progress, Session, SessionRow } from "./session.ts";

const Parameter = z.string().trim().max(200).optional();

export const Entry = z.object({
  configId: z.string().max(200),
  key: z.string().min(16).max(200).describe("A secret that the browser makes up and keeps, to resume by."),
  PROLIFIC_PID: Parameter,
  STUDY_ID: Parameter,
  SESSION_ID: Parameter,
  account: Account.optional(),
  restart: z.boolean().default(false).describe("Begins again after finishing, where the study allows it."),
});
type Entry = z.output<typeof Entry>;

type Entrant = Pick<SessionRow, "identity" | "userId" | "prolific">;

const mayRetake = ({ row, study }: Session): boolean =>
  study.allowRetake || row.identity.startsWith("browser:");

/** Adds a session on its first page, which starts when `settle` finds the participant there. */
export async function addSession(
  change: StudyChange,
  entrant: Entrant & Pick<SessionRow, "cohort" | "version">,
): Promise<Session> {
  const { db, studyId } = change;
  const study = await loadVersion(db, studyId, entrant.version);
  const state = defaultState(study);
  const progress: Progress = {
    visit: { number: 0, parts: [] },
    defaults: Object.keys(state),
    acts: [],
    events: 0,
  };
  const [id, now] = [newId(), Date.now()];
  await db
    .insertInto("studySessions")
    .values({
      ...entrant,
      ...{ id, studyId, pageId: study.initialPageId, revision: 0, tokens: 0, createdAt: now, updatedAt: now },
      ...{ state: JSON.stringify(state), progress: JSON.stringify(progress) },
    })
    .execute();
  const session = await change.session(id);
  await enterPage(change, session, study.initialPageId);
  return session;
}

async function identify(context: PublicContext, entry: Entry, requireAuth: boolean): Promise<Entrant> {
  const { PROLIFIC_PID: prolificPid, STUDY_ID: studyId, SESSION_ID: sessionId } = entry;
  // A link that was opened outside Prolific still has its placeholders, and would make everyone one person.
  if (prolificPid && studyId && sessionId && !prolificPid.startsWith("{{")) {
    const prolific = JSON.stringify({ prolificPid, studyId, sessionId });
    return { identity: `prolific:${prolificPid}`, userId: null, prolific };
  }
  if (!requireAuth) return { identity: `browser:${hashToken(entry.key)}`, userId: null, prolific: null };
  const token = context.http.session;
  const member = token ? await authenticate(context.db, { kind: "session", token }) : undefined;
  const userId = entry.account ? await signIn(context, entry.account) : member?.userId;
  if (!userId) throw new Refusal("unauthenticated", "Sign in to take part in this study.");
  return { identity: `user:${userId}`, userId, prolific: null };
}

async function checkArrivals({ db, studyId }: StudyChange): Promise<void> {
  const { arrivalsPerMinute } = LIMITS.study;
  const recent = db.selectFrom("studySessions").select("id").where("studyId", "=", studyId);
  if (
    await recent
      .where("createdAt", ">", Date.now() - 60_000)
      .limit(1)
      .offset(arrivalsPerMinute - 1)
      .executeTakeFirst()
  )
    throw new Refusal("rate_limited", "Too many people are arriving. Try again in a minute.", {
      retryAfter: 60,
    });
}

/** Resumes the entrant's session, or begins one. */
export async function enterStudy(context: PublicContext, entry: Entry): Promise<Session> {
  const { db } = context;
  const found = await db
    .selectFrom("studies")
    .innerJoin("pages", "pages.id", "studies.id")
    .select(["studies.id", "published", "open"])
    .where("configId", "=", entry.configId)
    .where("trashedAt", "is", null)
    .executeTakeFirst();
  const { id: studyId, open, published } = found ?? notFound("study");
  const version = published ?? notFound("study");
  const entrant = await identify(context, entry, (await loadVersion(db, studyId, version)).requireAuth);
  const browser = hashToken(entry.key);
  return changeStudy(context, studyId, async (change) => {
    const latest = await change.db
      .selectFrom("studySessions")
      .select("id")
      .where("studyId", "=", studyId)
      .where("identity", "=", entrant.identity)
      .orderBy((eb) => eb("endedAt", "is", null), "desc")
      .orderBy("endedAt", "desc")
      .limit(1)
      .executeTakeFirst();
    let session = latest && (await change.session(latest.id));
    // The browser that finished sees the last page again, since it may hold the code for payment.
    if (session?.ended && (entry.restart || session.progress.browser !== browser)) {
      if (!mayRetake(session)) throw new Refusal("conflict", "You have already completed this study.");
      session = undefined;
    }
    if (!session) {
      if (!open) throw new Refusal("forbidden", "This study is closed.");
      await checkArrivals(change);
      session = await addSession(change, { ...entrant, cohort: "", version });
    }
    session.progress.browser = browser;
    await settle(change, session, true);
    return session;
  });
}
