import type { Json } from "../study.ts";
import { AvatarShape, address, assignmentType, conditions, RANDOMIZE, when } from "./common-shapes.ts";
import { ButtonsShape, COMPONENT_TYPES, ComponentShape, POOL } from "./component-shapes.ts";
import {
  anyMap,
  either,
  flag,
  type Infer,
  lenient,
  list,
  name,
  object,
  older,
  oneOf,
  type Shape,
  text,
  whole,
  withDefault,
} from "./shapes.ts";
import { definitionAs } from "./survey-shapes.ts";

const survey = definitionAs("Short for a survey component.");

const PageShape = object(
  {
    id: name("Names the page, for targets and in the export."),
    components: list(either([ComponentShape, text(), ButtonsShape]), "What the page shows, in order."),
    layout: lenient(
      oneOf(["inline", "split"], "split puts workspaces on the right, and the rest on the left."),
    ),
    onEnter: list(
      object(
        {
          type: oneOf(["randomize"], "Assigns a condition."),
          ...RANDOMIZE,
          scope: withDefault(
            oneOf(["session", "group"], "Draw for each participant, or for each group."),
            "session",
          ),
        },
        ["type"],
      ),
      "Runs before the page is shown.",
    ),
    end: withDefault(flag("Arriving here completes the study."), false),
    endRedirectUrl: address("Offered once the study is complete"),
    text: text("Short for a text component."),
    survey,
    survey_items: older(survey, "survey"),
    surveyItems: older(survey, "survey"),
    buttons: { ...ButtonsShape, description: "Short for a buttons component." } as typeof ButtonsShape,
    componentType: oneOf(COMPONENT_TYPES, "Short for one last component, whose settings are under props."),
    props: anyMap("The settings of componentType."),
  },
  ["id"],
);

const trigger = either([
  oneOf(["every_message", "on_join"]),
  object({ every: whole("Speaks after this many participant messages.", 1) }, ["every"]),
]);
const replyCondition = either([
  name("always, or a question."),
  object({ type: oneOf(["llm", "always"]), prompt: name("A yes-or-no question about the chat.") }),
]);
const system = text("The agent's instructions. {{session_state.NAME}} is filled in.");

const AgentShape = object(
  {
    id: name("Names the agent, for a chat's or a workspace's agents."),
    model: name("PROVIDER/MODEL, or a model's bare name."),
    system,
    prompts: withDefault(
      list(object({ when, system }, ["system"]), "The first whose condition holds replaces system."),
      [],
    ),
    avatar: AvatarShape,
    trigger: either([trigger, list(trigger)], "When it speaks. every_message unless set."),
    replyCondition: either(
      [replyCondition, list(replyCondition)],
      "Questions that the model must answer with yes before the agent speaks.",
    ),
    sendFirstMessage: withDefault(flag("Opens an empty chat. Ignored when trigger is set."), false),
    guardrails: withDefault(flag("Has it refer questions about the study to the researcher."), true),
    reasoningEffort: lenient(oneOf(["minimal", "low", "medium", "high"], "For OpenAI's reasoning models.")),
    tools: withDefault(
      list(
        object(
          {
            name: name("write_workspace, end_chat or assign_state. A call of any other is only logged."),
            description: withDefault(text("Tells the model when to call it."), ""),
            parameters: withDefault(anyMap("A JSON Schema of its arguments."), {
              type: "object",
              properties: {},
            }),
          },
          ["name"],
        ),
        "The tools that it may call.",
      ),
      [],
    ),
  },
  ["id", "model", "system"],
);

const PoolShape = object(
  {
    id: name("Names the pool, for a matchmaking component's poolId."),
    ...POOL,
    assignment: object({ type: assignmentType, conditions }, [], "Gives each group a treatment."),
  },
  ["id"],
);

const declared: Shape<Json> = {
  description: "For each name: int, number, bool or string, or a JSON Schema with a type and a default.",
};

/** The whole format. Lint, the editor's completion and the published JSON Schema all come from it. */
export const StudyShape = object(
  {
    schema_version: withDefault(text("The version of the format."), "0.1.0"),
    initialPageId: text("The page that participants start on. The first unless set."),
    pages: list(PageShape, "The study's pages."),
    agents: withDefault(list(AgentShape, "The AI agents that chats and workspaces can name."), []),
    matchmaking: withDefault(list(PoolShape, "Pools that matchmaking components can name."), []),
    allowRetake: withDefault(flag("Lets an identified participant start again after finishing."), false),
    requireAuth: withDefault(flag("Participants sign in, unless they come from Prolific."), true),
    session_state: declared,
    user_state: older(declared, "session_state"),
  },
  ["pages"],
);

export type WrittenStudy = Infer<typeof StudyShape>;
export type WrittenPage = Infer<typeof PageShape>;
export type WrittenAgent = Infer<typeof AgentShape>;
export type WrittenPool = Infer<typeof PoolShape>;

export const studyJsonSchema = (): object => ({
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "Coterie study",
  ...JSON.parse(JSON.stringify(StudyShape)),
});
