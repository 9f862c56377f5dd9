/** A compiled study: plain JSON, with every shorthand expanded, every default filled in and every id checked. */

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type State = { [key: string]: Json };

/** By hook: the type that its event is logged under, and data to add to it. */
export type Hooks = Record<string, { type?: string; data?: State }>;

export interface Action {
  type: "go_to" | "next" | "end";
  /** Wins over `branches`. */
  target?: string;
  branches?: { when?: string; target: string }[];
  skipValidation: boolean;
  /** By dotted path. Only timers and HTML apply it. */
  setState?: State;
}

export interface Choice {
  value: string;
  label: string;
}

/** A Likert item is a `choice`, with the values "1" and up unless it brings its own. */
export type Answer =
  | { type: "text" | "free_text"; placeholder?: string }
  | { type: "numeric"; min?: number; max?: number; step?: number; placeholder?: string }
  | { type: "choice"; choices: Choice[]; layout: "vertical" | "horizontal" }
  | { type: "dropdown"; choices: Choice[]; placeholder?: string }
  | { type: "multi_select"; choices: Choice[] };

export interface Item {
  id: string;
  text: string;
  description?: string;
  media?: { type: MediaType; src: string };
  required: boolean;
  answer: Answer;
  /** Where to go instead, always or by answer: a page, or in a paged survey another step. */
  next?: string | Record<string, string>;
}

export interface Survey {
  title?: string;
  intro?: string;
  items: Item[];
  initialValues: State;
}

export type MediaType = "image" | "video" | "audio";
export type Avatar = { icon?: string; image?: string };
export type AssignmentType = "random" | "balanced_random" | "block";

export interface Assignment {
  assignmentType: AssignmentType;
  /** Never empty. */
  conditions: string[];
}

export interface Randomize extends Assignment {
  stateKey: string;
  scope: "session" | "group";
}

export interface Button {
  id: string;
  text: string;
  action: Action;
  highlightWhen?: string;
  events: Hooks;
}

export interface Field {
  id: string;
  label: string;
  type: "text" | "number" | "textarea";
}

export interface Props {
  text: { text: string };
  buttons: { buttons: Button[] };
  media: { type: MediaType; src: string; alt?: string; label?: string; captions?: string };
  survey: Survey;
  paged_survey: {
    pages: { id: string; survey: Survey }[];
    initialPageId: string;
    backLabel: string;
    nextLabel: string;
    finishLabel: string;
    completeAction?: Action;
  };
  timer: {
    /** Seconds, as is `warning`, which counts from the end. */
    duration: number;
    warning?: number;
    visible: boolean;
    action?: Action;
    runningLabel?: string;
    warningLabel?: string;
    expiredLabel?: string;
  };
  chat: {
    agents: string[];
    groupId?: string;
    placeholder: string;
    avatars: { self?: Avatar; participant?: Avatar; agent?: Avatar; agents?: Record<string, Avatar> };
  };
  "live-workspace": {
    mode: "freeform" | "structured";
    editableBy: "participant" | "agent" | "both";
    initialContent: string;
    scope: "participant" | "group";
    fields: Field[];
    agents: string[];
  };
  html: { html: string; read: string[]; write: string[]; height: number; required: boolean; action?: Action };
  /** With its declared pool merged in. `assignment` is absent unless the pool or the component asks for one. */
  matchmaking: {
    poolId: string;
    num_users: number;
    timeoutSeconds: number;
    timeoutTarget?: string;
    onMatchTarget?: string;
    assignment?: Assignment;
  };
  randomization: Assignment & { stateKey: string; showAssignment: boolean; target?: string };
}

export type ComponentType = keyof Props;

/** Its `id` is unique in its page. */
export type Component<T extends ComponentType = ComponentType> = {
  [K in T]: { type: K; id: string; when?: string; events: Hooks; props: Props[K] };
}[T];

export interface StudyPage {
  id: string;
  /** The page that follows it in the file. */
  next?: string;
  layout: "inline" | "split";
  components: Component[];
  onEnter: Randomize[];
  end: boolean;
  endRedirectUrl?: string;
}

export type Trigger = "every_message" | "on_join" | { every: number };

export interface StudyAgent {
  id: string;
  model: string;
  system: string;
  prompts: { when?: string; system: string }[];
  avatar?: Avatar;
  triggers: Trigger[];
  /** The prompts of its yes-or-no conditions, all of which must pass. */
  replyConditions: string[];
  /** False whenever the file sets `trigger`. */
  sendFirstMessage: boolean;
  guardrails: boolean;
  reasoningEffort?: "minimal" | "low" | "medium" | "high";
  tools: { name: string; description: string; parameters: State }[];
}

export interface Study {
  schema_version: string;
  initialPageId: string;
  pages: Record<string, StudyPage>;
  agents: StudyAgent[];
  /** The declared pools, for reference: components carry their own copy. */
  matchmaking: State[];
  allowRetake: boolean;
  requireAuth: boolean;
  /** A JSON Schema fragment for each declared top-level name. */
  session_state: Record<string, State>;
}
