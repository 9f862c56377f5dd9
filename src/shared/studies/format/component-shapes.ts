import type { ComponentType, Hooks } from "../study.ts";
import {
  ActionShape,
  AvatarShape,
  address,
  assignmentType,
  conditions,
  HookShape,
  hooks,
  mediaType,
  RANDOMIZE,
  skipValidation,
  when,
} from "./common-shapes.ts";
import {
  either,
  flag,
  type Infer,
  lenient,
  list,
  mapOf,
  name,
  number,
  object,
  older,
  oneOf,
  type Shape,
  text,
  whole,
  withDefault,
} from "./shapes.ts";
import { SurveyShape } from "./survey-shapes.ts";

export const ButtonsShape = list(
  object(
    {
      id: name("Names the button in events."),
      text: text("Its label."),
      action: ActionShape,
      highlightWhen: text("A name in session_state. The button stands out while that is set."),
      events: hooks("onClick"),
      skip_validation: older(skipValidation, "the action's skipValidation"),
    },
    ["text", "action"],
  ),
  "A row of buttons.",
);

export const POOL = {
  num_users: whole("How many participants make a group. 2 unless set.", 2),
  timeoutSeconds: number("How long each participant waits. 120 unless set.", 1),
  timeoutTarget: text("The page for those who are not matched in time."),
};

const names = (description: string) => withDefault(list(name("A name."), description), []);

export const PROPS = {
  text: object({
    text: withDefault(text("Markdown. {{session_state.NAME}} is filled in."), ""),
    markdown: { deprecated: true, description: "Has no effect: text is always Markdown." } as Shape,
  }),
  buttons: object({ buttons: withDefault(ButtonsShape, []) }),
  media: object(
    {
      type: withDefault(mediaType, "image"),
      src: address("The media"),
      alt: text("Describes it to those who cannot see it."),
      label: text("A caption."),
      captions: address("A WebVTT file"),
    },
    ["src"],
  ),
  survey: SurveyShape,
  paged_survey: object(
    {
      pages: list(
        object({ id: name("Names the step."), survey: SurveyShape }, ["id", "survey"]),
        "The steps.",
      ),
      initialPageId: text("The step to start at. The first unless set."),
      backLabel: withDefault(text("The button to the step before."), "Back"),
      nextLabel: withDefault(text("The button to the next step."), "Continue"),
      finishLabel: withDefault(text("The last step's button."), "Finish"),
      completeAction: ActionShape,
    },
    ["pages"],
  ),
  timer: object(
    {
      duration: number("Seconds.", 0),
      warning: number("Warns when this many seconds are left.", 0),
      visible: withDefault(flag("Whether the participant sees it."), true),
      action: ActionShape,
      runningLabel: text("Shown while it runs."),
      warningLabel: text("Shown after the warning."),
      expiredLabel: text("Shown when time is up."),
    },
    ["duration"],
  ),
  chat: object({
    agents: names("The ids of the agents in the room."),
    groupId: text("Pages with the same groupId share one participant's room."),
    placeholder: withDefault(text("Shown in the empty message box."), "Type a message..."),
    avatars: withDefault(
      object(
        { self: AvatarShape, participant: AvatarShape, agent: AvatarShape, agents: mapOf(AvatarShape) },
        [],
        "The pictures beside messages.",
      ),
      {},
    ),
  }),
  "live-workspace": object({
    mode: withDefault(oneOf(["freeform", "structured"], "One text, or separate fields."), "freeform"),
    editableBy: withDefault(oneOf(["both", "participant", "agent"], "Who may write in it."), "both"),
    initialContent: withDefault(text("The text that a freeform workspace starts with."), ""),
    scope: withDefault(
      oneOf(["participant", "group"], "One for each participant, or one for each matched group."),
      "participant",
    ),
    fields: withDefault(
      list(
        object(
          {
            id: name("Names the field for agents and in the export."),
            label: text("What the participant sees."),
            type: withDefault(lenient(oneOf(["text", "number", "textarea"], "The kind of input.")), "text"),
          },
          ["id"],
        ),
        "The fields of a structured workspace.",
      ),
      [],
    ),
    agents: names("The agents that read and write it. The page's chat agents when empty."),
  }),
  html: object({
    src: name("An .html file in the study's folder, or attached to its page."),
    html: text("The HTML itself, in place of src."),
    read: names("The names in session_state that it is given."),
    write: names("The names in session_state that it may set."),
    height: withDefault(number("In pixels.", 0), 400),
    required: withDefault(flag("The participant cannot leave until it calls done()."), false),
    action: ActionShape,
  }),
  matchmaking: object({
    poolId: name("The queue to join. A pool declared under matchmaking replaces the settings here."),
    ...POOL,
    onMatchTarget: text("The page to go to once matched."),
    assignmentType,
    conditions,
  }),
  randomization: object({
    ...RANDOMIZE,
    showAssignment: withDefault(flag("Tells the participant their condition."), false),
    target: text("The page to go to afterwards."),
  }),
} satisfies Record<ComponentType, Shape>;

export type WrittenProps = { [K in ComponentType]: Infer<(typeof PROPS)[K]> };
export type WrittenComponent<T extends ComponentType = ComponentType> = {
  [K in T]: { type: K; id?: string; when?: string; events?: Hooks; props: WrittenProps[K] };
}[T];

const ABOUT: Record<ComponentType, [description: string, events: Shape<Hooks>]> = {
  text: ["Markdown text.", hooks()],
  buttons: ["Buttons that lead to other pages.", hooks()],
  media: ["An image, a video or a sound.", hooks("onPlay", "onPause", "onSeek", "onComplete", "onError")],
  survey: ["Questions, saved when the participant moves on.", hooks("onSubmit")],
  paged_survey: ["A survey in steps, with its own buttons. It writes no state.", hooks("onSubmit")],
  timer: ["A countdown that can move the participant on.", hooks("onStart", "onWarning", "onExpiry")],
  chat: [
    "A chat with agents, or with the participant's group.",
    hooks("onMessageSend", "onMessageReceive", "onTypingStart", "onTypingStop"),
  ],
  "live-workspace": ["A live document that participants and agents write together.", hooks("onEdit")],
  html: [
    "Your own HTML, in a sandbox.",
    { ...hooks("onLoad", "onState", "onDone"), additionalProperties: HookShape },
  ],
  matchmaking: [
    "Waits for others, and makes a group of them.",
    hooks("onRequestStart", "onMatchFound", "onTimeout", "onCancel"),
  ],
  randomization: ["Assigns a condition.", hooks()],
};

export const COMPONENT_TYPES = Object.keys(PROPS) as ComponentType[];

export const ComponentShape = either(
  COMPONENT_TYPES.map((type) =>
    object(
      {
        type: oneOf([type], ABOUT[type][0]),
        id: name("Names the component in events. TYPE-INDEX unless set."),
        props: { ...PROPS[type], default: {}, description: "The component's settings." } as Shape,
        when: { ...when, description: "Shown only while this holds, such as session_state.role == buyer." },
        events: ABOUT[type][1],
      },
      ["type"],
    ),
  ),
) as Shape<WrittenComponent>;
