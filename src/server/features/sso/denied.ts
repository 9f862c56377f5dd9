import type { SignInProblem } from "../../../shared/sign-in.ts";

/** Ends a sign-in through the provider. The browser is sent back to where it began, with the problem's code. */
export class Denied extends Error {
  readonly problem: SignInProblem;
  /** For the server's log. It holds no token. */
  readonly detail: string | undefined;

  constructor(problem: SignInProblem, detail?: string) {
    super(problem);
    this.problem = problem;
    this.detail = detail;
  }
}
