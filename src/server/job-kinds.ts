import { automateJob } from "./features/automations/apply.ts";
import { askJob } from "./features/automations/ask.ts";
import { embedJob } from "./features/embeddings/job.ts";
import { extractJob } from "./features/extraction/job.ts";
import { describeJob } from "./features/intelligence/describe.ts";
import { reviewJob } from "./features/intelligence/review.ts";
import type { Services } from "./features/services.ts";
import { scanJob } from "./features/sources/job.ts";
import { testRunExpiry } from "./features/studies/data/expire.ts";
import { studyClock } from "./features/studies/flow/clock.ts";
import type { JobKind } from "./platform/jobs.ts";

/** Every kind of background work. */
export function jobKinds(services: Services): JobKind[] {
  const kinds: ((services: Services) => JobKind)[] = [
    studyClock,
    testRunExpiry,

    // Files.
    scanJob,
    extractJob,
    describeJob,
    reviewJob,
    automateJob,
    askJob,
    embedJob,
  ];
  return kinds.map((make) => make(services));
}
