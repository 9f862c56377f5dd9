import { queryOptions } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { explainSignIn } from "../../../shared/sign-in.ts";
import { api } from "../../api.ts";
import { buttonClass } from "../../ui/Button.tsx";

export const authStatusQuery = queryOptions({
  queryKey: ["auth-status"],
  queryFn: () => api("GET /api/auth/status"),
});

interface Props {
  /** The provider's button, if it can be used here. */
  label: string | null | undefined;
  start: { next?: string | undefined; token?: string };
  /** The code that a failed sign-in came back with. */
  problem: string | undefined;
  /** The password form, if it can be used here. */
  children: ReactNode;
}

export function SignInMethods({ label, start, problem, children }: Props): ReactNode {
  const query = new URLSearchParams(
    Object.entries(start).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  );
  return (
    <div className="flex flex-col gap-4">
      {problem && (
        <p role="alert" className="rounded-md bg-danger-soft px-3 py-2 text-danger">
          {explainSignIn(problem)}
        </p>
      )}
      {label && (
        <a
          href={`/api/auth/oidc/start?${query}`}
          className={buttonClass({ variant: children ? "secondary" : "primary" })}
        >
          <span className="truncate">{label}</span>
        </a>
      )}
      {label && children && (
        <p className="flex items-center gap-3 text-muted text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
          or with a password
        </p>
      )}
      {children}
    </div>
  );
}
