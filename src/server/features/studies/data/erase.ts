import { type Db, inBatches, lock } from "../../../platform/database.ts";
import { Refusal } from "../../../platform/errors.ts";
import { deleteDocuments } from "../../../sync/log.ts";
import { parseRun } from "../../conversations/records.ts";
import type { Services } from "../../services.ts";

async function deletePlaces(trx: Db, roomIds: string[], workspaceIds: string[]): Promise<void> {
  for (const ids of inBatches(roomIds))
    await trx.deleteFrom("conversations").where("id", "in", ids).execute();
  await deleteDocuments(trx, workspaceIds);
  for (const ids of inBatches(workspaceIds))
    await trx.deleteFrom("studyWorkspaces").where("id", "in", ids).execute();
}

/** Conversations and documents are not tied to a study by keys, so they go once it has. */
export async function discardErasedStudies({ db }: Pick<Services, "db">): Promise<void> {
  const orphans = async (table: "studyRooms" | "studyWorkspaces"): Promise<string[]> => {
    const rows = db
      .selectFrom(table)
      .select("id")
      .where("studyId", "not in", db.selectFrom("studies").select("id"));
    return (await rows.execute()).map(({ id }) => id);
  };
  const [rooms, workspaces] = [await orphans("studyRooms"), await orphans("studyWorkspaces")];
  if (rooms.length + workspaces.length > 0)
    await db.transaction().execute((trx) => deletePlaces(trx, rooms, workspaces));
}

/**
 * Deletes a session with its events, messages, rooms and workspaces. What its groups made together is others'
 * data too, and goes only `withShared`. Gives how many such workspaces stay.
 */
export async function eraseSession(
  services: Services,
  studyId: string,
  sessionId: string,
  withShared: boolean,
): Promise<number> {
  const { db, runs, rooms, bus } = services;
  const groups = await db
    .selectFrom("studyGroups")
    .select("groupId")
    .where("sessionId", "=", sessionId)
    .execute();
  const groupIds = ["", ...groups.map(({ groupId }) => groupId)];
  const members = db.selectFrom("studyGroups").select("sessionId").where("groupId", "in", groupIds);
  const others = members.where("sessionId", "!=", sessionId);
  if (
    withShared &&
    (await db.selectFrom("studyPresence").select("id").where("sessionId", "in", others).executeTakeFirst())
  )
    throw new Refusal("conflict", "Others in the group are still connected. Try again when they have left.");
  const places = (table: "studyRooms" | "studyWorkspaces") =>
    db
      .selectFrom(table)
      .select(["id", "groupId"])
      .where("studyId", "=", studyId)
      .where((eb) => eb.or([eb("groupId", "like", `${sessionId}:%`), eb("groupId", "in", groupIds)]))
      .execute();
  const going = (all: { id: string; groupId: string }[]): string[] =>
    all.filter(({ groupId }) => withShared || !groupIds.includes(groupId)).map(({ id }) => id);
  const [chats, workspaces] = [await places("studyRooms"), await places("studyWorkspaces")];
  const open = db
    .selectFrom("runs")
    .selectAll()
    .where("state", "in", ["queued", "running"])
    .where("askerId", "=", sessionId);
  for (const run of await open.orderBy("seq", "desc").execute()) await runs.stop(parseRun(run));
  const sessionIds = [sessionId, ...(await others.execute()).map((member) => member.sessionId)];

  for (const id of going(workspaces)) await rooms.forget(id);
  await db.transaction().execute(async (trx) => {
    await lock(trx, `study ${studyId}`);
    const said = trx
      .deleteFrom("studyMessages")
      .where("studyId", "=", studyId)
      .where("senderId", "=", sessionId);
    for (const { roomId, seq } of await said.returning(["roomId", "seq"]).execute())
      await trx
        .deleteFrom("conversationEvents")
        .where("conversationId", "=", roomId)
        .where("seq", "=", seq)
        .execute();
    await trx.deleteFrom("studySessions").where("id", "=", sessionId).execute();
    await deletePlaces(trx, going(chats), going(workspaces));
  });
  await bus.publish("study", { studyId, sessionIds });
  for (const id of going(workspaces)) await rooms.forget(id);
  return workspaces.length - going(workspaces).length;
}

/** Deletes everything of one preview or simulation. Real participants' `cohort` is empty: never pass that. */
export async function eraseCohort(services: Services, studyId: string, cohort: string): Promise<void> {
  const { db, rooms, bus } = services;
  const idsIn = async (table: "studySessions" | "studyRooms" | "studyWorkspaces"): Promise<string[]> => {
    const rows = db.selectFrom(table).select("id").where("studyId", "=", studyId);
    return (await rows.where("cohort", "=", cohort).execute()).map(({ id }) => id);
  };
  // The sessions go first, so that nobody is left to open another chat or workspace.
  const sessionIds = await idsIn("studySessions");
  await db.transaction().execute(async (trx) => {
    await lock(trx, `study ${studyId}`);
    for (const table of ["studySessions", "studyCounts"] as const)
      await trx.deleteFrom(table).where("studyId", "=", studyId).where("cohort", "=", cohort).execute();
  });
  await bus.publish("study", { studyId, sessionIds });
  const [chats, workspaces] = [await idsIn("studyRooms"), await idsIn("studyWorkspaces")];
  for (const id of workspaces) await rooms.forget(id);
  await db.transaction().execute((trx) => deletePlaces(trx, chats, workspaces));
}
