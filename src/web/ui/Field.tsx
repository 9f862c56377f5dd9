import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { cx } from "./cx.ts";

const FieldContext = createContext<Pick<ComponentProps<"input">, "id" | "aria-describedby" | "aria-invalid">>(
  {},
);

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one Input, Textarea or Select inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={cx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldContext
        value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}
      >
        {children}
      </FieldContext>
      {note && (
        <p id={`${id}-note`} className={cx("text-xs", error ? "text-danger" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

// Phones zoom in on a field whose text is under 16px.
const CONTROL =
  "w-full min-w-0 rounded-md border bg-canvas px-2.5 -outline-offset-1 disabled:opacity-60 aria-invalid:border-danger max-md:text-base";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input className={cx(CONTROL, "h-8", className)} {...use(FieldContext)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea className={cx(CONTROL, "py-1.5", className)} {...use(FieldContext)} {...rest} />;
}

/** The browser's own select, which suits phones and long lists. Its children are `<option>`s. */
export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <div className={cx("relative", className)}>
      <select className={cx(CONTROL, "h-8 appearance-none truncate pr-7")} {...use(FieldContext)} {...rest} />
      <ChevronDown aria-hidden className="pointer-events-none absolute top-2 right-2 text-muted" />
    </div>
  );
}

interface CheckboxProps extends ComponentProps<"input"> {
  label: ReactNode;
  hint?: ReactNode;
}

export function Checkbox({ label, hint, className, ...rest }: CheckboxProps): ReactNode {
  return (
    <label className={cx("flex items-start gap-2.5", className)}>
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent" {...rest} />
      <span>
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}
