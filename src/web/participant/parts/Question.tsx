import { type ReactNode, useId } from "react";
import { LIMITS } from "../../../shared/limits.ts";
import type { ShownSurvey } from "../../../shared/studies/participation.ts";
import type { Answer, Json } from "../../../shared/studies/study.ts";
import { cx } from "../../ui/cx.ts";
import { CONTROL, PROBLEM } from "../styles.ts";
import { Media } from "./Media.tsx";

interface Answering {
  value: Json | undefined;
  onChange(value: Json): void;
}

function Choices({
  answer,
  value,
  onChange,
}: Answering & { answer: Extract<Answer, { type: "choice" | "multi_select" }> }): ReactNode {
  const name = useId();
  const many = answer.type === "multi_select";
  const inRow = !many && answer.layout === "horizontal";
  const picked = [value ?? []].flat().map(String);
  return (
    <div className={cx("grid gap-2", inRow && "sm:auto-cols-fr sm:grid-flow-col")}>
      {answer.choices.map((choice) => (
        <label
          key={choice.value}
          className={cx(
            "wrap-break-word flex min-h-11 cursor-pointer items-center gap-3 rounded-lg border px-3 py-2 hover:bg-subtle has-checked:border-accent has-checked:bg-accent-soft",
            inRow && "sm:flex-col sm:gap-1.5 sm:px-1 sm:pt-3 sm:text-center sm:text-sm",
          )}
        >
          <input
            type={many ? "checkbox" : "radio"}
            name={name}
            checked={picked.includes(choice.value)}
            className="size-4 shrink-0 accent-accent"
            onChange={({ target }) => {
              const others = picked.filter((each) => each !== choice.value);
              onChange(many ? (target.checked ? [...others, choice.value] : others) : choice.value);
            }}
          />
          {choice.label}
        </label>
      ))}
    </div>
  );
}

export function Question({
  item,
  problem,
  value,
  onChange,
}: Answering & { item: ShownSurvey["items"][number]; problem: string | undefined }): ReactNode {
  const id = useId();
  const { text, description, media, required, answer } = item;
  const control = {
    value: String(value ?? ""),
    className: CONTROL,
    "aria-labelledby": `${id}-text`,
    "aria-describedby": `${id}-about ${id}-problem`,
    "aria-invalid": problem !== undefined,
    "aria-required": required,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  const typed = {
    ...control,
    placeholder: "placeholder" in answer ? answer.placeholder : undefined,
    maxLength: LIMITS.study.answerChars,
    dir: "auto",
  };
  return (
    <fieldset
      data-wrong={problem}
      aria-describedby={control["aria-describedby"]}
      className="flex min-w-0 flex-col gap-2"
    >
      <legend id={`${id}-text`} dir="auto" className="mb-2 whitespace-pre-line font-medium">
        {text}
        {!required && <span className="font-normal text-muted"> (optional)</span>}
      </legend>
      <p id={`${id}-about`} className="-mt-1 whitespace-pre-line text-muted text-sm empty:hidden">
        {description}
      </p>
      {media && <Media {...media} alt={text} />}
      {answer.type === "text" && <input {...typed} autoComplete="off" />}
      {answer.type === "free_text" && <textarea {...typed} rows={4} />}
      {/* A number input would hand over nothing for a typing mistake, and a decimal keypad has no minus. */}
      {answer.type === "numeric" && (
        <input
          {...typed}
          autoComplete="off"
          inputMode={(answer.min ?? -1) >= 0 ? "decimal" : "text"}
          className={cx(CONTROL, "max-w-56")}
        />
      )}
      {answer.type === "dropdown" && (
        <select {...control}>
          <option value="">{answer.placeholder ?? "Choose one"}</option>
          {answer.choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </select>
      )}
      {(answer.type === "choice" || answer.type === "multi_select") && (
        <Choices answer={answer} value={value} onChange={onChange} />
      )}
      <p id={`${id}-problem`} className={cx(PROBLEM, "empty:hidden")}>
        {problem}
      </p>
    </fieldset>
  );
}
