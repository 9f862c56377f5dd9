import type { Component, ComponentType, Props } from "../study.ts";
import type { WrittenComponent, WrittenProps } from "./component-shapes.ts";
import { htmlPath } from "./html-files.ts";
import { quote, suggestion } from "./problems.ts";
import {
  action,
  assignment,
  avatar,
  condition,
  distinctIds,
  mediaAddress,
  randomize,
  requireUnique,
  type Scope,
  statePath,
  target,
} from "./scope.ts";
import { pagedSurvey, survey } from "./surveys.ts";

function checkAgents(ids: string[], { agentIds, report }: Scope): string[] {
  for (const [index, id] of ids.entries()) {
    // A draft may not have its agents yet. Beside declared ones, another name is a slip.
    if (agentIds.size === 0)
      report.warn([ids, index], `The study declares no agents, so ${quote(id)} will not answer.`);
    else if (!agentIds.has(id))
      report.error([ids, index], `There is no agent ${quote(id)}.${suggestion(id, agentIds)}`);
  }
  return [...new Set(ids)];
}

function buttons(props: WrittenProps["buttons"], scope: Scope, pageId: string): Props["buttons"] {
  const distinct = distinctIds(scope.report);
  return {
    buttons: props.buttons.map((button) => {
      const compiled = action(button.action, scope, false);
      return {
        id: distinct(button.id ?? `${pageId}_${button.text}`, [button, "id"]),
        text: button.text,
        action: { ...compiled, skipValidation: compiled.skipValidation || button.skip_validation === true },
        highlightWhen: button.highlightWhen,
        events: button.events ?? {},
      };
    }),
  };
}

function workspace(props: WrittenProps["live-workspace"], scope: Scope): Props["live-workspace"] {
  const { report } = scope;
  requireUnique(props.fields, "id", "field", report);
  if (props.mode === "structured" && props.fields.length === 0)
    report.warn([props, "mode"], "A structured workspace with no fields shows nothing.");
  if (props.mode === "structured" && props.initialContent)
    report.warn([props, "initialContent"], "Only a freeform workspace shows initialContent.");
  if (props.mode === "freeform" && props.fields.length > 0)
    report.warn([props, "fields"], "Fields are shown only with mode: structured.");
  const fields = props.fields.map(({ id, label = id, type }) => ({ id, label, type }));
  return { ...props, fields, agents: checkAgents(props.agents, scope) };
}

function html(props: WrittenProps["html"], scope: Scope): Props["html"] {
  const { report } = scope;
  const { src, html: inline, ...rest } = props;
  for (const [index, path] of props.write.entries())
    statePath(path, [props.write, index], report, "participant");
  let content = inline ?? "";
  if (inline === undefined && src === undefined)
    report.error([props], "An html component needs src or html.");
  else if (inline !== undefined && src) report.warn([props, "src"], "src is ignored, since there is html.");
  else if (src) {
    try {
      content = scope.readHtml(htmlPath(src));
    } catch (error) {
      report.error([props, "src"], error instanceof Error ? error.message : String(error));
    }
  }
  return { ...rest, html: content, action: props.action && action(props.action, scope, true) };
}

function matchmaking(props: WrittenProps["matchmaking"], scope: Scope): Props["matchmaking"] {
  const { report, pools } = scope;
  const { poolId = "default", assignmentType, conditions } = props;
  const pool = props.poolId === undefined ? undefined : pools.get(poolId);
  const settings = pool ?? props;
  const asked = pool
    ? pool.assignment
    : (assignmentType ?? conditions) && { type: assignmentType, conditions };
  if (pool) {
    const kept = { ...pool, assignmentType: asked?.type, conditions: asked?.conditions };
    for (const key of [
      "num_users",
      "timeoutSeconds",
      "timeoutTarget",
      "assignmentType",
      "conditions",
    ] as const)
      if (props[key] !== undefined && String(props[key]) !== String(kept[key]))
        report.warn([props, key], `${quote(key)} is ignored: the pool ${quote(poolId)} decides it.`);
  } else if (pools.size > 0) {
    const hint = suggestion(poolId, pools.keys());
    report.warn([props, "poolId"], `poolId names no declared pool, so only the settings here apply.${hint}`);
  }
  if (asked) scope.assigned.add("treatment");
  return {
    poolId,
    num_users: settings.num_users ?? 2,
    timeoutSeconds: settings.timeoutSeconds ?? 120,
    timeoutTarget: target(settings.timeoutTarget || undefined, [settings, "timeoutTarget"], scope),
    onMatchTarget: target(props.onMatchTarget || undefined, [props, "onMatchTarget"], scope),
    assignment: asked && assignment(asked.type, asked.conditions),
  };
}

const COMPILERS: {
  [K in ComponentType]: (props: WrittenProps[K], scope: Scope, pageId: string) => Props[K];
} = {
  text: ({ text }) => ({ text }),
  buttons,
  media(props, { report }) {
    if (!props.src) report.error([props, "src"], "“src” must not be empty.");
    for (const key of ["src", "captions"] as const) mediaAddress(props[key], [props, key], report);
    return props;
  },
  survey: (props, scope) => survey(props, scope),
  paged_survey: pagedSurvey,
  timer: (props, scope) => ({ ...props, action: props.action && action(props.action, scope, true) }),
  chat(props, scope) {
    const { agents = {}, ...others } = props.avatars;
    for (const one of [...Object.values(others), ...Object.values(agents)]) avatar(one, scope.report);
    return { ...props, groupId: props.groupId || undefined, agents: checkAgents(props.agents, scope) };
  },
  "live-workspace": workspace,
  html,
  matchmaking,
  randomization: (props, scope) => ({
    ...randomize(props, scope),
    showAssignment: props.showAssignment,
    target: target(props.target || undefined, [props, "target"], scope),
  }),
};

export function component<T extends ComponentType>(
  written: WrittenComponent<T>,
  id: string,
  pageId: string,
  scope: Scope,
): Component<T> {
  const { type, events = {}, props } = written;
  return {
    type,
    id,
    when: condition(written, scope.report),
    events,
    props: COMPILERS[type](props, scope, pageId),
  };
}
