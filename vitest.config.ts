import { defineConfig } from "vitest/config";

const server = ["src/server/**/*.test.ts", "test/**/*.test.ts"];
// These touch no database, so they run once.
const pure = ["src/{shared,web}/**/*.test.ts", "src/server/**/*.unit.test.ts"];
// These start several servers, so they run last, one file at a time.
const cluster = ["test/cluster/**/*.test.ts"];
// A test that needed its second try is marked "(retry x1)" in the output, and should be mended.
const retry = process.env.CI ? 1 : 0;
// These only end a test that hangs. None is a claim about speed, so they allow for a busy machine.
const patience = {
  retry,
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { poll: { timeout: 30_000, interval: 20 } },
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: pure, ...patience } },
      { test: { name: "sqlite", include: server, exclude: [...pure, ...cluster], ...patience } },
      {
        test: {
          name: "postgres",
          include: process.env.TEST_POSTGRES_URL ? server : ["test/postgres-absent.ts"],
          exclude: [...pure, ...cluster],
          env: { TEST_DIALECT: "postgres" },
          ...patience,
        },
      },
      {
        test: {
          name: "cluster",
          include: cluster,
          env: { TEST_DIALECT: "postgres" },
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
          ...patience,
        },
      },
      {
        test: {
          name: "browser",
          include: ["e2e/**/*.test.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
          retry,
        },
      },
    ],
  },
});
