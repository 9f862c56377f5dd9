import type { Services } from "./features/services.ts";
import type { JobKind } from "./platform/jobs.ts";

/** Every kind of background work. */
export function jobKinds(services: Services): JobKind[] {
  const kinds: ((services: Services) => JobKind)[] = [
    // Files.
  ];
  return kinds.map((make) => make(services));
}
