import type { Hooks } from "../study.ts";
import { anyMap, flag, list, name, object, older, oneOf, type Shape, text, withDefault } from "./shapes.ts";

export const when = text("A condition, such as session_state.score >= 7 and session_state.role == buyer.");
export const mediaType = oneOf(["image", "video", "audio"], "The kind of media.");
export const address = (what: string): Shape<string> =>
  text(`${what}: an http(s) address, or a path on this server.`);
export const skipValidation = flag("Leaves without checking or saving the page's surveys.");

export const ActionShape = object(
  {
    type: withDefault(
      oneOf(["go_to", "next", "end"], "Go to a page, go to the following page, or finish the study."),
      "go_to",
    ),
    target: text("The id of the page to go to. It wins over branches."),
    branches: list(
      object({ when, target: name("The id of the page to go to.") }, ["target"]),
      "The first whose condition holds, or that has none, is taken.",
    ),
    skipValidation,
    skip_validation: older(skipValidation, "skipValidation"),
    setState: anyMap("Values to write first, by path. Only timers and HTML apply them."),
  },
  [],
  "Where the participant goes.",
);

export const HookShape: Shape<Hooks[string]> = {
  ...object({ type: text("The type to log the event under."), data: anyMap("Added to the event's data.") }),
  blank: () => ({}),
};

export const hooks = (...names: string[]): Shape<Hooks> => ({
  type: "object",
  properties: Object.fromEntries(names.map((hook) => [hook, HookShape])),
  additionalProperties: false,
  description: "Events to log, by hook.",
});

export const AvatarShape = object(
  { icon: text("The name of a Lucide icon."), image: address("A picture, which wins over icon") },
  [],
  "The picture beside messages.",
);

export const assignmentType = oneOf(
  ["random", "balanced_random", "block"],
  "random draws evenly; balanced_random draws among the least used; block takes the conditions in turn.",
);
export const conditions = list(
  name("A condition."),
  "The conditions. control and treatment when there are none.",
);

export const RANDOMIZE = {
  assignmentType: withDefault(assignmentType, "random"),
  conditions,
  stateKey: withDefault(
    name("Where in session_state the condition goes. A value there is kept."),
    "treatment",
  ),
};
