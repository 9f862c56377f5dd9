import type { ReactNode } from "react";

/** A whole screen that says one thing. */
export function Notice({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <main className="m-auto flex w-full max-w-md flex-col gap-4 px-5 py-12">
      <h1 className="font-semibold text-2xl tracking-tight">{title}</h1>
      {children}
    </main>
  );
}
