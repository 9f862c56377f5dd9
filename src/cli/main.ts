#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { addHostCommands } from "./host.ts";

const { description, version } = createRequire(import.meta.url)("../../package.json");
const program = new Command("coterie").description(description).version(version);
addHostCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`coterie: ${error instanceof Error ? error.message || String(error.cause ?? error) : error}`);
  process.exitCode = 1;
}
