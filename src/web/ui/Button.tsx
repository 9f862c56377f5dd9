import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cx } from "./cx.ts";
import { Spinner } from "./Spinner.tsx";
import { Tooltip } from "./Tooltip.tsx";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:opacity-90",
  secondary: "border bg-raised hover:bg-hover",
  soft: "bg-accent-soft text-accent hover:opacity-90",
  ghost:
    "text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover aria-pressed:bg-accent-soft aria-pressed:text-accent",
  danger: "bg-danger text-on-accent hover:opacity-90",
};
const BASE =
  "inline-flex shrink-0 select-none items-center justify-center whitespace-nowrap rounded-md font-medium disabled:pointer-events-none disabled:opacity-50";

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
}

/** For links that look like buttons. */
export function buttonClass({ variant = "secondary", size = "md" }: Look = {}): string {
  return cx(BASE, VARIANTS[variant], size === "sm" ? "h-7 gap-1.5 px-2" : "h-8 gap-2 px-3");
}

interface ButtonProps extends ComponentProps<"button">, Look {
  icon?: LucideIcon;
  /** Shows a spinner and refuses clicks. */
  busy?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon: Icon, busy, disabled, className, children, ...rest } = props;
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={cx(buttonClass({ variant, size }), className)}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ComponentProps<"button">, "children">, Look {
  icon: LucideIcon;
  /** The tooltip and the accessible name. */
  label: string;
  shortcut?: string;
}

export function IconButton(props: IconButtonProps): ReactNode {
  const { icon: Icon, label, shortcut, variant = "ghost", size = "md", className, ...rest } = props;
  return (
    <Tooltip label={label} shortcut={shortcut}>
      <button
        type="button"
        aria-label={label}
        className={cx(BASE, VARIANTS[variant], size === "sm" ? "size-6" : "size-7", className)}
        {...rest}
      >
        <Icon aria-hidden />
      </button>
    </Tooltip>
  );
}
