import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/backup/make-fixture.ts"],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
