import type { ReactNode } from "react";
import { cx } from "../../ui/cx.ts";
import { useTitle } from "../../ui/useTitle.ts";

interface Props {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** The frame of the screens that come before the workspace. */
export function AuthScreen({ title, description, wide, children }: Props): ReactNode {
  useTitle(title);
  return (
    <main className="flex min-h-dvh flex-col items-center bg-sidebar px-4 py-[8vh]">
      <img src="/icon.svg" alt="Coterie" className="size-10" />
      <h1 className="wrap-anywhere mt-5 text-center font-semibold text-2xl tracking-tight">{title}</h1>
      {description && <p className="mt-2 max-w-md text-balance text-center text-muted">{description}</p>}
      {children && (
        <div
          className={cx(
            "mt-7 w-full rounded-xl border bg-canvas p-6 shadow-xs",
            wide ? "max-w-2xl" : "max-w-sm",
          )}
        >
          {children}
        </div>
      )}
    </main>
  );
}
