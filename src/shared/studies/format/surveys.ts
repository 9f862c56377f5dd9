import type { Answer, Choice, Item, Props, Survey } from "../study.ts";
import type { WrittenProps } from "./component-shapes.ts";
import { type At, quote, type Report, suggestion } from "./problems.ts";
import { action, mediaAddress, requireUnique, type Scope, statePath, target } from "./scope.ts";
import type { Infer } from "./shapes.ts";
import { ANSWER_NAMES, ANSWER_TYPES, type ItemShape, type OptionsShape } from "./survey-shapes.ts";

type WrittenItem = Infer<typeof ItemShape>;
type Options = Infer<typeof OptionsShape>;

const LIKERT = {
  likert5: ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
  likert7: [
    "Strongly disagree",
    "Disagree",
    "Somewhat disagree",
    "Neutral",
    "Somewhat agree",
    "Agree",
    "Strongly agree",
  ],
};

function choicesOf(written: NonNullable<Options["choices"]>, report: Report): Choice[] {
  const seen = new Set<string>();
  return written.map((choice, index) => {
    const parts = typeof choice === "string" ? { value: choice } : choice;
    const label = parts.label ?? parts.text ?? parts.name;
    const value = parts.value ?? parts.id ?? parts.slug ?? label;
    if (value === undefined) report.error([written, index], "A choice needs a value or a label.");
    else if (seen.has(value))
      report.warn([written, index], `Another choice has the value ${quote(value)} too.`);
    seen.add(value ?? "");
    return { value: value ?? "", label: label ?? value ?? "" };
  });
}

function answerOf(item: WrittenItem, report: Report): { answer: Answer; required: boolean } {
  const given = item.answer ?? item.answer_type ?? item.answerType ?? {};
  const inner = typeof given === "string" ? { type: given } : given;
  const name = inner.type ?? ANSWER_NAMES.find((key) => key in inner);
  const under = name && inner[name];
  const options: Options = {
    ...item,
    ...inner,
    ...inner.props,
    ...(Array.isArray(under) ? { choices: under } : under),
  };
  const { placeholder, min, max, step, layout = "vertical" } = options;
  const at: At = [item, "answer"];
  const required = inner.required ?? item.required ?? true;
  if (!name) report.error(at, "This item needs an answer type, such as text, numeric or likert5.");
  const type = ANSWER_TYPES[name ?? "text"];

  if (type === "text" || type === "free_text") return { required, answer: { type, placeholder } };
  if (type === "numeric") {
    if (min !== undefined && max !== undefined && min > max) report.error(at, "min is above max.");
    return { required, answer: { type, min, max, step, placeholder } };
  }
  let choices = choicesOf(options.choices ?? [], report);
  if (choices.length === 0 && (type === "likert5" || type === "likert7"))
    choices = LIKERT[type].map((label, index) => ({ value: String(index + 1), label }));
  if (choices.length === 0) report.error(at, `A ${type} item needs choices.`);
  if (type === "dropdown") return { required, answer: { type, choices, placeholder } };
  return {
    required,
    answer: type === "multi_select" ? { type, choices } : { type: "choice", choices, layout },
  };
}

function mediaOf({ media }: WrittenItem, report: Report): Item["media"] {
  if (!media) return undefined;
  const src = mediaAddress(media.src ?? media.url, [media, media.src ? "src" : "url"], report);
  if (src) return { type: media.type ?? media.kind ?? "image", src };
  report.warn([media], "This media has no src, so nothing is shown.");
  return undefined;
}

function checkNext(written: WrittenItem, answer: Answer, scope: Scope, steps?: Set<string>): void {
  const { next } = written;
  const leadsTo = (id: string, at: At): unknown => steps?.has(id) || target(id, at, scope);
  if (typeof next === "string") leadsTo(next, [written, "next"]);
  if (typeof next !== "object") return;
  const values = "choices" in answer ? new Set(answer.choices.map(({ value }) => value)) : undefined;
  for (const [value, id] of Object.entries(next)) {
    leadsTo(id, [next, value]);
    if (values && !values.has(value))
      scope.report.warn(
        [next, value],
        `No choice has the value ${quote(value)}.${suggestion(value, values)}`,
      );
  }
}

/** `steps` are those of the paged survey that it is part of, whose answers do not go into state. */
export function survey(props: WrittenProps["survey"], scope: Scope, steps?: Set<string>): Survey {
  const { report } = scope;
  const definition = Array.isArray(props.definition) ? { items: props.definition } : props.definition;
  if (props.items && definition?.items)
    report.warn([props, "definition"], "These are ignored, since there are items.");
  const written = (props.items ?? definition?.items ?? []).map((item, index) =>
    Object.assign(item, { id: item.id ?? `${props.source}_question_${index + 1}` }),
  );
  if (written.length === 0) report.warn([props], "This survey has no items.");
  requireUnique(written, "id", "item", report);
  const items = written.map((entry) => {
    const { id, text, description, next } = entry;
    const item: Item = {
      id,
      text,
      description,
      media: mediaOf(entry, report),
      ...answerOf(entry, report),
      next,
    };
    checkNext(entry, item.answer, scope, steps);
    if (!steps) {
      statePath(id, [entry, "id"], report, "participant");
      scope.answers.push({ item, at: [entry, "id"] });
    }
    return item;
  });
  return {
    title: props.title ?? definition?.title,
    intro: props.intro ?? definition?.intro,
    items,
    initialValues: props.initialValues ?? {},
  };
}

export function pagedSurvey(props: WrittenProps["paged_survey"], scope: Scope): Props["paged_survey"] {
  const { report } = scope;
  const steps = new Set(props.pages.map(({ id }) => id));
  const { initialPageId = props.pages[0]?.id ?? "", completeAction } = props;
  requireUnique(props.pages, "id", "step", report);
  if (steps.size === 0) report.error([props, "pages"], "A paged survey needs at least one step.");
  else if (!steps.has(initialPageId))
    report.error(
      [props, "initialPageId"],
      `There is no step ${quote(initialPageId)}.${suggestion(initialPageId, steps)}`,
    );
  return {
    ...props,
    initialPageId,
    pages: props.pages.map((step) => ({ id: step.id, survey: survey(step.survey, scope, steps) })),
    completeAction: completeAction && action(completeAction, scope, false),
  };
}
