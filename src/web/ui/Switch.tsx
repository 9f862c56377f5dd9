import { Switch as Radix } from "radix-ui";
import { type ReactNode, useId } from "react";

interface Props extends Radix.SwitchProps {
  label: string;
  hint?: ReactNode;
}

/** A labelled row with a switch at its end. Takes `checked` and `onCheckedChange`. */
export function Switch({ label, hint, ...rest }: Props): ReactNode {
  const id = useId();
  return (
    <div className="flex items-center justify-between gap-4">
      <div>
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      </div>
      <Radix.Root
        id={id}
        aria-describedby={`${id}-hint`}
        className="h-5 w-9 shrink-0 rounded-full bg-muted/50 p-0.5 disabled:opacity-50 aria-checked:bg-accent"
        {...rest}
      >
        <Radix.Thumb className="block size-4 rounded-full bg-white shadow-sm transition-transform data-[state=checked]:translate-x-4" />
      </Radix.Root>
    </div>
  );
}
