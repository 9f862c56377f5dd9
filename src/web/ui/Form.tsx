import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./Button.tsx";
import { cx } from "./cx.ts";
import { FormError } from "./states.tsx";

interface Props {
  /** `field` gives the text of a named input. What this throws is shown in the form. */
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => Promise<unknown>;
  /** The submit button's label, or the form's own buttons, told whether it is being sent. */
  action: string | ((busy: boolean) => ReactNode);
  className?: string;
  children: ReactNode;
}

export function Form({ onSubmit, action, className, children }: Props): ReactNode {
  const { mutate, isPending, error } = useMutation({
    gcTime: 0,
    mutationFn: (form: HTMLFormElement) => {
      const data = new FormData(form);
      return onSubmit((name) => String(data.get(name) ?? ""), form);
    },
  });
  return (
    <form
      className={cx("flex flex-col gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(event.currentTarget);
      }}
    >
      {children}
      <FormError error={error} />
      {typeof action === "string" ? (
        <Button type="submit" busy={isPending} className="self-start">
          {action}
        </Button>
      ) : (
        action(isPending)
      )}
    </form>
  );
}
