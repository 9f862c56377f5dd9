import type { Shown, ShownSurvey, View } from "../../../../shared/studies/participation.ts";
import { fillTemplate } from "../../../../shared/studies/state.ts";
import type { Component, Props, Survey } from "../../../../shared/studies/study.ts";
import type { Db } from "../../../platform/database.ts";
import { placeOf } from "../places.ts";
import { countdowns } from "./deadlines.ts";
import { moveAfter } from "./matchmaking.ts";
import { currentStep } from "./paged.ts";
import { own, type Part, type Session } from "./session.ts";

/** Nothing that is done after the end could be saved. */
const AFTER_THE_END = new Set<Component["type"]>(["text", "media", "html"]);

/** What a participant typed stays text in Markdown. An underscore inside a word means nothing there. */
const asPlainMarkdown = (text: string): string =>
  text.replace(/[\\`*[\]<>#|~&]|\b_+|_+\b/g, (marks) => marks.replace(/./g, "\\$&"));

function shownSurvey(
  { title, intro, items, initialValues }: Survey,
  { draft, problems = {} }: Part,
): ShownSurvey {
  const shown = items.map(({ next: _, ...item }) => item);
  return { title, intro, items: shown, values: { ...initialValues, ...draft }, problems };
}

function withAvatars(session: Session, chat: Props["chat"]): Props["chat"] {
  const named = session.page.components.flatMap(({ props }) => ("agents" in props ? props.agents : []));
  const declared = session.study.agents.flatMap(({ id, avatar }) =>
    avatar && named.includes(id) ? [[id, avatar]] : [],
  );
  const agents = { ...Object.fromEntries(declared), ...chat.avatars.agents };
  return { agents: chat.agents, placeholder: chat.placeholder, avatars: { ...chat.avatars, agents } };
}

function show(session: Session, component: Component): Shown | undefined {
  const { state } = session;
  const part = session.part(component);
  const { type, id } = component;
  const base = { id, hooks: Object.keys(component.events) };
  switch (type) {
    case "text":
      return { ...base, type, props: { text: fillTemplate(component.props.text, state, asPlainMarkdown) } };
    case "buttons": {
      const buttons = component.props.buttons.map(({ id, text, highlightWhen }) => {
        return { id, text, highlight: highlightWhen === undefined ? undefined : !!own(state, highlightWhen) };
      });
      return { ...base, type, props: { buttons } };
    }
    case "media":
      return { ...base, type, props: component.props };
    case "survey":
      return { ...base, type, props: shownSurvey(component.props, part) };
    case "paged_survey": {
      const { pages, backLabel, nextLabel, finishLabel } = component.props;
      const { survey, trail, following } = currentStep(session, component);
      const place = {
        step: trail.length,
        steps: Math.max(pages.length, trail.length),
        finished: !!part.done,
      };
      const labels = { backLabel, nextLabel: following === undefined ? finishLabel : nextLabel };
      return { ...base, type, props: { ...shownSurvey(survey, part), ...place, ...labels } };
    }
    case "timer": {
      const { action: _, ...props } = component.props;
      return part.endsAt === undefined
        ? undefined
        : { ...base, type, props: { ...props, endsAt: part.endsAt } };
    }
    case "chat":
      return {
        ...base,
        type,
        props: { ...withAvatars(session, component.props), ended: !!session.visit.chatEnded },
      };
    case "live-workspace": {
      const { mode, fields, scope, editableBy } = component.props;
      const documentId = placeOf(session, component).id;
      return { ...base, type, props: { mode, fields, scope, documentId, editable: editableBy !== "agent" } };
    }
    case "html": {
      const { read, height } = component.props;
      const shared = Object.fromEntries(Object.entries(state).filter(([key]) => read.includes(key)));
      return { ...base, type, props: { state: shared, height, missing: !!part.missing } };
    }
    case "matchmaking": {
      const { match: status, endsAt } = part;
      if (!status || endsAt === undefined) return undefined;
      const stays = !moveAfter(session, component, status);
      return { ...base, type, props: { status, endsAt, stays, groupSize: component.props.num_users } };
    }
    case "randomization": {
      const { showAssignment, stateKey } = component.props;
      const assigned = showAssignment ? session.assigned(stateKey) : undefined;
      return { ...base, type, props: { assignment: assigned?.toString() } };
    }
  }
}

async function groupOf(db: Db, { id, row }: Session): Promise<View["group"]> {
  if (row.groupId === null) return undefined;
  const rows = await db
    .selectFrom("studyGroups")
    .innerJoin("studySessions", "studySessions.id", "studyGroups.sessionId")
    .select(["id", "position", "droppedAt", "endedAt"])
    .where("studyGroups.groupId", "=", row.groupId)
    .orderBy("position")
    .execute();
  return {
    position: rows.find((member) => member.id === id)?.position ?? 0,
    members: rows.map(({ position, droppedAt, endedAt }) => {
      return { position, status: endedAt !== null ? "finished" : droppedAt !== null ? "dropped" : "here" };
    }),
  };
}

/** All that a participant's browser is told. */
export async function viewOf(db: Db, session: Session): Promise<View> {
  const { row, page, visit, ended } = session;
  const moving = visit.leaving !== undefined;
  // Before its draws, a page could show what is meant for another condition.
  const isUndrawn = !ended && !visit.started && session.all("randomization").length > 0;
  const components = (isUndrawn ? [] : session.visible()).filter(
    ({ type }) => !ended || AFTER_THE_END.has(type),
  );
  return {
    sessionId: row.id,
    revision: row.revision,
    visit: visit.number,
    now: Date.now(),
    test:
      row.cohort === ""
        ? undefined
        : { pageId: page.id, state: session.state, moving, timed: moving || countdowns(session).length > 0 },
    layout: page.layout,
    components: components.flatMap((component) => show(session, component) ?? []),
    timeIsUp: visit.leaving?.forced === true,
    held: visit.held !== undefined,
    error: visit.error,
    ended: ended
      ? { redirectUrl: page.endRedirectUrl, canRestart: row.cohort === "" && session.study.allowRetake }
      : undefined,
    group: await groupOf(db, session),
  };
}
