import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Shown, ShownSurvey } from "../../../shared/studies/participation.ts";
import { useVisit } from "../context.ts";
import { PRIMARY, SECONDARY } from "../styles.ts";
import { Question } from "./Question.tsx";

export function Survey({
  id,
  survey,
  step,
  locked,
}: {
  id: string;
  survey: ShownSurvey;
  step?: number;
  locked?: boolean;
}): ReactNode {
  const { me, busy } = useVisit();
  const [values, setValues] = useState(survey.values);
  /** A problem is about the answer that was sent, and goes once that is changed. */
  const [mended, setMended] = useState<string[]>([]);
  if (busy && mended.length > 0) setMended([]);
  const problems = new Map(Object.entries(survey.problems));
  return (
    <fieldset disabled={me.view.timeIsUp || locked} className="flex min-w-0 flex-col gap-8">
      {(survey.title || survey.intro) && (
        <header>
          {survey.title && <h2 className="font-semibold text-xl">{survey.title}</h2>}
          {survey.intro && <p className="mt-1 whitespace-pre-line text-muted">{survey.intro}</p>}
        </header>
      )}
      {survey.items.map((item) => (
        <Question
          key={item.id}
          item={item}
          value={Object.hasOwn(values, item.id) ? values[item.id] : undefined}
          problem={mended.includes(item.id) ? undefined : problems.get(item.id)}
          onChange={(value) => {
            const next = { ...values, [item.id]: value };
            setValues(next);
            if (!mended.includes(item.id)) setMended([...mended, item.id]);
            me.draft(id, next, step);
          }}
        />
      ))}
    </fieldset>
  );
}

export function PagedSurvey({ id, props }: Shown<"paged_survey">): ReactNode {
  const { move, busy } = useVisit();
  const { step, steps, finished, backLabel, nextLabel } = props;
  const progress = useRef<HTMLParagraphElement>(null);
  const shownStep = useRef(step);
  useEffect(() => {
    if (shownStep.current !== step) progress.current?.focus();
    shownStep.current = step;
  }, [step]);
  return (
    <section className="flex flex-col gap-6">
      <p ref={progress} tabIndex={-1} className="text-muted text-sm outline-none">
        Step {step} of {steps}
      </p>
      <Survey key={step} id={id} survey={props} step={step} locked={finished} />
      {finished ? (
        <p role="status">Your answers are saved.</p>
      ) : (
        <div className="flex flex-wrap gap-3">
          {step > 1 && (
            <button
              type="button"
              disabled={busy}
              className={SECONDARY}
              onClick={() => move({ type: "step", componentId: id, back: true })}
            >
              {backLabel}
            </button>
          )}
          <button
            type="button"
            disabled={busy}
            className={PRIMARY}
            onClick={() => move({ type: "step", componentId: id })}
          >
            {nextLabel}
          </button>
        </div>
      )}
    </section>
  );
}
