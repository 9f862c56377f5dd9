import { describe, test } from "vitest";

/**
 * A suite that depends on something outside npm. Without it the suite says so and is skipped;
 * under CI=true it fails instead.
 */
export function suiteNeeding(present: unknown, missing: string, name: string, body: () => void) {
  if (present) return describe(name, body);
  test(name, ({ skip }) => {
    if (process.env.CI === "true") throw new Error(missing);
    process.stderr.write(`Skipped "${name}": ${missing}\n`);
    skip(missing);
  });
}
