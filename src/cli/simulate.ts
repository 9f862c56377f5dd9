import * as prng from "lib0/prng";
import { WebSocket } from "ws";
import { Participant, viewByToken } from "../shared/studies/participant.ts";
import { clientOf, findLogin, talkingTo } from "./connection.ts";
import { print, withProgress } from "./terminal.ts";
import { Walker } from "./walker.ts";

interface Finding {
  pageId: string;
  reason: string;
  participants: number;
}

/** When nobody has entered a page for this long, those who wait for a match will wait in vain. */
const STILL_MS = 3000;

function count(findings: Finding[], pageId: string, reason: string): void {
  const known = findings.find((each) => each.pageId === pageId && each.reason === reason);
  if (known) known.participants++;
  else findings.push({ pageId, reason, participants: 1 });
}

export async function simulate(
  studyId: string,
  options: { participants: number; seed: number; json?: boolean },
): Promise<void> {
  const { participants, seed, json } = options;
  const login = await findLogin();
  const { url } = login;
  const run = await talkingTo(url, () =>
    clientOf(login)("POST /api/studies/{studyId}/test-runs", { studyId, kind: "simulation", participants }),
  );
  const visits = new Map(run.pageIds.map((id) => [id, 0]));
  const [deadEnds, problems]: [Finding[], Finding[]] = [[], []];
  const underWay = new Set<Participant>();
  let [completed, left, movedAt] = [0, participants, Date.now()];
  const isWaiting = ({ view }: Participant): boolean =>
    view.components.some((each) => each.type === "matchmaking" && each.props.status === "waiting");
  // As y-websocket listens for the exit once for each workspace.
  process.setMaxListeners(0);

  await withProgress((show) =>
    Promise.all(
      run.tokens.map(async (token, index) => {
        const me = new Participant({ url, WebSocket }, { token, view: await viewByToken(url, token) });
        underWay.add(me);
        const walker = new Walker(me, {
          url,
          random: prng.create(seed + index + 1),
          isAlone: () =>
            Date.now() - movedAt > STILL_MS && underWay.size === left && [...underWay].every(isWaiting),
          visited(pageId) {
            visits.set(pageId, (visits.get(pageId) ?? 0) + 1);
            movedAt = Date.now();
          },
          noted: (pageId, problem) => count(problems, pageId, problem),
        });
        const stuck = await walker.walk().catch((error: Error) => error.message);
        me.close();
        underWay.delete(me);
        if (stuck) count(deadEnds, walker.pageId, stuck);
        else completed++;
        show(`${participants - --left} of ${participants} done`);
      }),
    ),
  );

  const neverReached = run.pageIds.filter((id) => visits.get(id) === 0);
  const width = Math.max(...run.pageIds.map((id) => id.length)) + 2;
  const list = (label: string, findings: Finding[]): string[] =>
    findings.map(({ pageId, reason, participants }) => `${label} on ${pageId} (${participants}): ${reason}`);
  print(
    json,
    {
      testRun: run.id,
      participants,
      completed,
      visits: Object.fromEntries(visits),
      deadEnds,
      neverReached,
      problems,
    },
    [
      `${"PAGE".padEnd(width)}VISITS`,
      ...[...visits].map(([id, times]) => `${id.padEnd(width)}${times}`),
      "",
      `${completed} of ${participants} completed the study.`,
      ...list("Dead end", deadEnds),
      ...list("Problem", problems),
      ...(neverReached.length > 0 ? [`Never reached: ${neverReached.join(", ")}`] : []),
    ],
  );
  if (deadEnds.length > 0) process.exitCode = 1;
}
