import { defineConfig } from "vitest/config";

const server = ["src/server/**/*.test.ts", "test/**/*.test.ts"];
// These touch no database, so they run once.
const pure = ["src/{shared,web}/**/*.test.ts", "src/server/**/*.unit.test.ts"];
const timeouts = {
  testTimeout: 30_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 10_000, interval: 20 } },
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: pure, ...timeouts } },
      { test: { name: "sqlite", include: server, exclude: pure, ...timeouts } },
      {
        test: {
          name: "postgres",
          include: process.env.TEST_POSTGRES_URL ? server : ["test/postgres-absent.ts"],
          exclude: pure,
          env: { TEST_DIALECT: "postgres" },
          ...timeouts,
        },
      },
      {
        test: {
          name: "browser",
          include: ["e2e/**/*.test.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 15_000 } },
        },
      },
    ],
  },
});
