import type { Member, Watched } from "../../../../shared/studies/monitor.ts";
import type { Db } from "../../../platform/database.ts";
import { notFound } from "../../../platform/errors.ts";
import { findSession } from "../flow/load.ts";
import { membersOf, sessionSummary } from "./sessions.ts";

interface Subject {
  members: Member[];
  /** The sessions whose own chats and workspaces are wanted. */
  owners: string[];
  groupIds: string[];
}

async function subjectOf(db: Db, studyId: string, id: string): Promise<Subject> {
  const session = await findSession(db, id);
  if (session?.row.studyId !== studyId) {
    const members = (await membersOf(db, studyId, [id])).get(id) ?? [];
    if (members.length === 0) notFound("session or group");
    return { members, owners: members.map((member) => member.id), groupIds: [id] };
  }
  const { groupId } = session.row;
  const joined = await db.selectFrom("studyGroups").select("groupId").where("sessionId", "=", id).execute();
  const group = groupId === null ? undefined : (await membersOf(db, studyId, [groupId])).get(groupId);
  return {
    members: group ?? [{ ...(await sessionSummary(db, id)), position: null }],
    owners: [id],
    // A study may also name a room itself, through state.
    groupIds: [...joined.map((row) => row.groupId), String(session.state.chat_group_id ?? "")],
  };
}

/** The chats and workspaces of a session or of a group, the shared ones first. */
export async function watched(db: Db, studyId: string, id: string): Promise<Watched> {
  const { members, owners, groupIds } = await subjectOf(db, studyId, id);
  const testRun = members[0]?.testRun ?? null;
  const placesIn = async (table: "studyRooms" | "studyWorkspaces") => {
    const rows = await db
      .selectFrom(table)
      .select(["id", "groupId"])
      .where("studyId", "=", studyId)
      .where("cohort", "=", testRun ?? "")
      .where((eb) =>
        eb.or([eb("groupId", "in", groupIds), ...owners.map((owner) => eb("groupId", "like", `${owner}:%`))]),
      )
      .orderBy((eb) => eb("groupId", "in", groupIds), "desc")
      .orderBy("groupId")
      .execute();
    return rows.map((row) => ({ ...row, testRun }));
  };
  const workspaces: Watched["workspaces"] = [];
  for (const place of await placesIn("studyWorkspaces")) {
    const shapes = db.selectFrom("studyWorkspaces").select(["mode", "fields"]);
    const shape = await shapes.where("id", "=", place.id).executeTakeFirst();
    if (shape) workspaces.push({ ...place, mode: shape.mode, fields: JSON.parse(shape.fields) });
  }
  return { members, chats: await placesIn("studyRooms"), workspaces };
}
