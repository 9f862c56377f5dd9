import { LIMITS } from "../../../../shared/limits.ts";
import { readNumber } from "../../../../shared/studies/numbers.ts";
import type { Answer, Item, Json, State, Survey } from "../../../../shared/studies/study.ts";
import { normalizeText } from "../../../../shared/text.ts";
import { own } from "./session.ts";

/** What is stored for an answer, which is its blank if there is a problem. */
interface Read {
  value: Json;
  problem?: string;
}

const blankOf = ({ type }: Answer): Json => (type === "numeric" ? null : type === "multi_select" ? [] : "");

export const isBlank = (value: Json | undefined): boolean =>
  value === undefined ||
  value === null ||
  (typeof value === "string" && value.trim() === "") ||
  (Array.isArray(value) && value.length === 0);

function readInRange(given: Json, { min, max }: { min?: number; max?: number }): Read {
  const read = readNumber(typeof given === "object" ? JSON.stringify(given) : String(given));
  const { value } = read;
  if (value === null) return read;
  if (min !== undefined && value < min) return { value: null, problem: `Enter ${min} or more.` };
  if (max !== undefined && value > max) return { value: null, problem: `Enter ${max} or less.` };
  return { value };
}

function readAnswer({ answer, required }: Item, given: Json | undefined): Read {
  const blank = blankOf(answer);
  if (given === undefined || isBlank(given))
    return required ? { value: blank, problem: "This question needs an answer." } : { value: blank };
  if (answer.type === "numeric") return readInRange(given, answer);
  if ("choices" in answer) {
    const picked = new Set([given].flat().map(String));
    const values = answer.choices.map(({ value }) => value).filter((value) => picked.has(value));
    const many = answer.type === "multi_select";
    if (new Set(values).size !== picked.size || (!many && picked.size > 1))
      return { value: blank, problem: "Choose from the options." };
    return { value: many ? values : (values[0] ?? "") };
  }
  if (typeof given === "object") return { value: blank, problem: "Enter text." };
  const { answerChars } = LIMITS.study;
  const text = normalizeText(String(given));
  if (text.length > answerChars)
    return { value: blank, problem: `Write at most ${answerChars.toLocaleString("en")} characters.` };
  return { value: answer.type === "text" ? text.replaceAll("\n", " ") : text };
}

export interface Answers {
  values: State;
  problems: Record<string, string>;
}

/** A draft as it would be stored, and what is wrong with it. `check` may object to an otherwise good value. */
export function readAnswers(
  survey: Survey,
  draft: State = {},
  check?: (id: string, value: Json) => string | undefined,
): Answers {
  const given = { ...survey.initialValues, ...draft };
  const read = survey.items.map((item) => {
    const { value, problem } = readAnswer(item, own(given, item.id));
    return { id: item.id, value, problem: problem ?? check?.(item.id, value) };
  });
  return {
    values: Object.fromEntries(read.map(({ id, value }) => [id, value])),
    problems: Object.fromEntries(read.flatMap(({ id, problem }) => (problem ? [[id, problem]] : []))),
  };
}

export const isSound = ({ problems }: Answers): boolean => Object.keys(problems).length === 0;

/** Where the first item that has a `next` for its answer leads. */
export function routeOf({ items }: Survey, values: State): string | undefined {
  return items
    .flatMap(({ id, next }) => {
      const value = own(values, id);
      if (next === undefined || isBlank(value)) return [];
      return typeof next === "string"
        ? next
        : [value].flat().flatMap((each) => own(next, String(each)) ?? []);
    })
    .at(0);
}
