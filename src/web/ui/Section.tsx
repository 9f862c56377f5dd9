import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

/** One titled part of a settings screen. */
export function Section({ title, description, action, children }: Props): ReactNode {
  return (
    <section aria-label={title} className="mb-10">
      <div className="mb-4 flex items-start justify-between gap-4">
        <div>
          <h2 className="font-semibold text-base">{title}</h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
