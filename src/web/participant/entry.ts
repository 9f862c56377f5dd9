import { ApiError, createClient, type Input } from "../../shared/client.ts";
import { Participant, persistently, viewByToken } from "../../shared/studies/participant.ts";

export type Account = Input<"POST /api/participate/{configId}">["account"];

const link = { url: location.origin, WebSocket };
const configId = decodeURIComponent(location.pathname.split("/")[2] ?? "");
const query = new URLSearchParams(location.search);
const [PROLIFIC_PID, STUDY_ID, SESSION_ID] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"].map(
  (name) => query.get(name) ?? undefined,
);

/** Kept for this tab alone, so that the next person at a shared computer starts afresh. */
const stored = (name: string): string => `study ${configId} ${PROLIFIC_PID ?? ""} ${name}`;

function browserKey(): string {
  const key = sessionStorage.getItem(stored("key")) ?? crypto.getRandomValues(new Uint32Array(5)).join("-");
  sessionStorage.setItem(stored("key"), key);
  return key;
}

const resume = async (token: string): Promise<Participant> =>
  new Participant(link, { token, view: await viewByToken(link.url, token) });

/** Resumes this tab's session, or enters the study. A preview's link brings its token after `#token=`. */
export async function enter({
  restart,
  account,
}: {
  restart?: boolean;
  account?: Account;
} = {}): Promise<Participant> {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) return resume(given);
  const kept = restart ? null : sessionStorage.getItem(stored("token"));
  try {
    if (kept) return await resume(kept);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
  const entry = { configId, key: browserKey(), PROLIFIC_PID, STUDY_ID, SESSION_ID, restart, account };
  const entered = await persistently(() => createClient(link)("POST /api/participate/{configId}", entry));
  sessionStorage.setItem(stored("token"), entered.token);
  return new Participant(link, entered);
}
