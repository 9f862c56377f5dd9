import type { Services } from "./features/services.ts";
import { scanJob } from "./features/sources/job.ts";
import type { JobKind } from "./platform/jobs.ts";

/** Every kind of background work. */
export function jobKinds(services: Services): JobKind[] {
  const kinds: ((services: Services) => JobKind)[] = [
    // Files.
    scanJob,
  ];
  return kinds.map((make) => make(services));
}
