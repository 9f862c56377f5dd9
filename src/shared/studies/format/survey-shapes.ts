import { address, mediaType } from "./common-shapes.ts";
import {
  anyMap,
  either,
  flag,
  lenient,
  list,
  mapOf,
  name,
  number,
  object,
  older,
  oneOf,
  text,
  withDefault,
} from "./shapes.ts";

export const ANSWER_TYPES = {
  text: "text",
  free_text: "free_text",
  numeric: "numeric",
  multiple_choice: "multiple_choice",
  dropdown: "dropdown",
  multi_select: "multi_select",
  likert5: "likert5",
  likert7: "likert7",
  number: "numeric",
  radio: "multiple_choice",
  select: "dropdown",
  checkbox: "multi_select",
  likert_5: "likert5",
  likert_7: "likert7",
} as const;
export type AnswerName = keyof typeof ANSWER_TYPES;
export const ANSWER_NAMES = Object.keys(ANSWER_TYPES) as AnswerName[];

const respell = (typed: string): string =>
  typed
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
const answerType = { ...oneOf(ANSWER_NAMES, "The kind of answer."), respell };

const value = text("What is stored.");
const label = text("What is shown.");
const choices = list(
  either([
    text(),
    object({
      value,
      id: older(value, "value"),
      slug: older(value, "value"),
      label,
      text: older(label, "label"),
      name: older(label, "label"),
    }),
  ]),
  "The answers to choose from: texts, or a value and a label each.",
);

const OPTIONS = {
  choices,
  layout: lenient(oneOf(["vertical", "horizontal"], "How the choices are laid out.")),
  placeholder: text("Shown while there is no answer."),
  min: number("The lowest number allowed."),
  max: number("The highest number allowed."),
  step: number("How far the arrow keys move the number."),
};
export const OptionsShape = object(OPTIONS, [], "The answer's options.");

const required = flag("Whether it must be answered. True unless set.");
const underType = {
  ...older(either([OptionsShape, choices]), "type, with the options under it"),
  blank: () => ({}),
};
const byName = Object.fromEntries(ANSWER_NAMES.map((type) => [type, underType]));
const answerMap = object({
  type: answerType,
  required,
  ...OPTIONS,
  props: OptionsShape,
  ...(byName as Record<AnswerName, typeof underType>),
});
const answer = either(
  [answerType, { ...answerMap, respell } as typeof answerMap],
  "The kind of answer, alone or with its options.",
);

const source = address("The media");
export const ItemShape = object(
  {
    id: name("Where in session_state the answer goes, and its column in the export."),
    text: name("The question, in plain text."),
    description: text("Shown under the question."),
    media: object(
      { type: mediaType, kind: older(mediaType, "type"), src: source, url: older(source, "src") },
      [],
      "Shown with the question.",
    ),
    required,
    answer,
    answer_type: older(answer, "answer"),
    answerType: older(answer, "answer"),
    ...OPTIONS,
    next: either([text(), mapOf(text())], "The page to go to instead: always, or by answer."),
  },
  ["text"],
);

const items = list(ItemShape, "The questions.");
const title = text("A heading above the questions.");
const intro = text("Shown before the questions.");
const definition = either([items, object({ title, intro, items })], "The questions, perhaps with a title.");
export const definitionAs = (description: string): typeof definition => ({ ...definition, description });

export const SurveyShape = object({
  items,
  definition,
  title,
  intro,
  initialValues: anyMap("Answers that are filled in at first, by item id."),
  source: withDefault(name("Starts the ids of items that have none."), "survey"),
});
