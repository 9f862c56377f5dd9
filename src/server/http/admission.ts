import type { IncomingMessage } from "node:http";
import { PARTICIPANT_SOCKET } from "../../shared/studies/participation.ts";
import { CloseCode } from "../../shared/sync.ts";
import { type Actor, barred } from "../access/actor.ts";
import { watchAccess } from "../access/credentials.ts";
import { atLeast } from "../access/rights.ts";
import { requireAllowed } from "../features/operation.ts";
import { requirePage } from "../features/pages/queries.ts";
import { requireText } from "../features/pages/text.ts";
import type { Services } from "../features/services.ts";
import { identifyParticipant } from "../features/studies/flow/tokens.ts";
import { placeOf } from "../features/studies/places.ts";
import { writableBy } from "../features/studies/workspace/access.ts";
import { openWorkspace } from "../features/studies/workspace/workspaces.ts";
import { Refusal } from "../platform/errors.ts";
import type { Seat } from "../sync/peer.ts";
import { identify } from "./caller.ts";
import { takeShare } from "./shares.ts";

type Close = (code: number, reason: string) => void;

/** Leave to open a live document. `watch` checks it now and after every change, and closes it when it ends. */
interface Admission {
  seat: Seat;
  watch(close: Close): { checked: Promise<void>; stop(): void };
}

const changed = (close: Close): void => close(CloseCode.roleChanged, "Your role has changed.");
const revoked = (close: Close, refused: boolean): void =>
  close(refused ? CloseCode.noAccess : CloseCode.tryAgain, "You cannot open this page now.");

/** A browser cannot give a socket headers, so a participant's token comes as a subprotocol. */
export function tokenOfSocket({ headers }: IncomingMessage): string | undefined {
  const [protocol, token] = headers["sec-websocket-protocol"]?.split(/\s*,\s*/) ?? [];
  return protocol === PARTICIPANT_SOCKET.protocol ? token : undefined;
}

/** Whether the actor may edit the document. Throws if they may not even read it. */
async function mayEdit({ db }: Services, actor: Actor, id: string): Promise<boolean> {
  requireAllowed(actor, "pages", "read");
  const workspace = await db
    .selectFrom("studyWorkspaces")
    .select("studyId")
    .where("id", "=", id)
    .executeTakeFirst();
  // A study's editors watch its workspaces, and never write in them.
  if (workspace) return requirePage({ db, actor }, workspace.studyId, "editor").then(() => false);
  const page = await requireText({ db, actor }, id, "viewer");
  return atLeast(actor.rights.get(page.scopeId), "editor") && !barred(actor, "pages", "write");
}

async function admitMember(request: IncomingMessage, services: Services, id: string): Promise<Admission> {
  const { credential, actor } = await identify(request, services);
  takeShare("perMember", actor.userId, request.socket);
  const canEdit = await mayEdit(services, actor, id);
  return {
    seat: { authorId: actor.author.id, canEdit },
    watch: (close) =>
      watchAccess(services, {
        credential,
        userId: actor.userId,
        async check(now) {
          if ((await mayEdit(services, now, id)) !== canEdit) changed(close);
        },
        revoke: (refused) => revoked(close, refused),
      }),
  };
}

async function admitParticipant(
  request: IncomingMessage,
  token: string,
  services: Services,
  id: string,
): Promise<Admission> {
  const session = await identifyParticipant(services, token);
  takeShare("perParticipant", session.id, request.socket);
  const writable = writableBy(session, id);
  for (const workspace of session.all("live-workspace")) {
    const place = placeOf(session, workspace);
    if (place.id === id) await openWorkspace(services, place, workspace);
  }
  return {
    seat: { authorId: session.id, canEdit: writable !== undefined, writable },
    watch(close) {
      const check = async (): Promise<void> => {
        try {
          const now = writableBy(await identifyParticipant(services, token), id);
          if (JSON.stringify(now) !== JSON.stringify(writable)) changed(close);
        } catch (error) {
          revoked(close, error instanceof Refusal);
        }
      };
      const stops = [
        services.bus.subscribe("study", ({ sessionIds }) =>
          sessionIds.includes(session.id) ? check() : undefined,
        ),
        services.bus.onMissed(["study"], check),
        services.bus.subscribe("access", ({ userId }) => (userId ? undefined : check())),
      ];
      return { checked: check(), stop: () => void stops.map((stop) => stop()) };
    },
  };
}

export function admit(request: IncomingMessage, services: Services, documentId: string): Promise<Admission> {
  const token = tokenOfSocket(request);
  return token
    ? admitParticipant(request, token, services, documentId)
    : admitMember(request, services, documentId);
}
