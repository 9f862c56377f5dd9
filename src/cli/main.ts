#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { addClientCommands } from "./client.ts";
import { addConfigCommands } from "./config-commands.ts";
import { addDataCommands } from "./data-commands.ts";
import { addHostCommands } from "./host.ts";
import { addMediaCommands } from "./media-commands.ts";

const { description, version } = createRequire(import.meta.url)("../../package.json");
const program = new Command("coterie").description(description).version(version);
addHostCommands(program);
addClientCommands(program);
addMediaCommands(program);
addDataCommands(program, addConfigCommands(program));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`coterie: ${error instanceof Error ? error.message || String(error.cause ?? error) : error}`);
  process.exitCode = 1;
}
