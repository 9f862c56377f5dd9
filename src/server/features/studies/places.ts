import type { Component } from "../../../shared/studies/study.ts";
import { hashToken } from "../../platform/secrets.ts";
import type { Session } from "./flow/session.ts";

/** A chat room or a workspace. `groupId` is its name in the data, and `id` its conversation's or document's. */
export interface Place {
  id: string;
  studyId: string;
  cohort: string;
  groupId: string;
}

/** Where a component on `pageId` leads this session. The id follows from the rest, so nobody races to make one. */
export function placeOf(
  { id, row, state }: Session,
  component: Component<"chat" | "live-workspace">,
  pageId = row.pageId,
): Place {
  const { studyId, cohort } = row;
  const shared =
    component.type === "chat" || component.props.scope === "group" ? state.chat_group_id : undefined;
  const named = component.type === "chat" ? component.props.groupId : undefined;
  const groupId = shared ? String(shared) : `${id}:${named ?? pageId}`;
  return {
    id: hashToken(JSON.stringify([component.type, studyId, cohort, groupId])).slice(0, 32),
    studyId,
    cohort,
    groupId,
  };
}
