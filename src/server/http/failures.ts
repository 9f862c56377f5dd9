import type { Logger } from "pino";
import { Refusal } from "../platform/errors.ts";

/** What the caller is told of an error. The details of an unexpected one go to the log only. */
export function asRefusal(error: unknown, log: Logger): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Error && error.message === "aborted")
    return new Refusal("invalid", "The request was cut off.");
  log.error({ err: error }, "A request failed");
  return new Refusal("internal", "Something went wrong on the server. Its log has the details.");
}
