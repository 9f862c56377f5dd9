import type { Logger } from "pino";
import { OUTAGE_RETRY_MS, OUTAGES } from "../../shared/outages.ts";
import { Refusal } from "../platform/errors.ts";
import { outageOf } from "../platform/outages.ts";

/** What the caller is told of an error. The details of an unexpected one go to the log only. */
export function asRefusal(error: unknown, log: Logger): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Error && error.message === "aborted")
    return new Refusal("invalid", "The request was cut off.");
  log.error({ err: error }, "A request failed");
  const outage = outageOf(error);
  if (outage) return new Refusal(outage, OUTAGES[outage], { retryAfter: OUTAGE_RETRY_MS / 1000 });
  return new Refusal("internal", "Something went wrong on the server. Its log has the details.");
}
