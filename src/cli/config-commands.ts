import type { Command } from "commander";

const commands = (): Promise<typeof import("./config.ts")> => import("./config.ts");

/** Adds `config` and gives it, so that other files can add subcommands. */
export function addConfigCommands(program: Command): Command {
  const config = program.command("config").description("check, upload and manage studies");
  const command = (usage: string, description: string): Command =>
    config.command(usage).description(description).option("--json", "print the result as JSON");

  command("lint <file>", "check a study's YAML; needs no server").action(async (file, options) =>
    (await import("./study-file.ts")).lint(file, options),
  );
  command("compile <file>", "write the compiled study as a .json beside the file; needs no server").action(
    async (file, options) => (await import("./study-file.ts")).compile(file, options),
  );
  command("upload <file>", "check a study, publish it and open it to participants")
    .option("--config-id <id>", "the id in its link; a study that has it is updated")
    .option("--drive <id>", "the drive for a new study; Your Pages otherwise")
    .option("--metadata <json>", "a JSON object to keep with it")
    .option("--openai-api-key <key>", "the study's own key; a stored one is kept otherwise")
    .option("--anthropic-api-key <key>", "likewise")
    .option("--google-api-key <key>", "likewise")
    .action(async (file, options) => (await commands()).upload(file, options));
  command("list", "list the studies that you can open").action(async (options) =>
    (await commands()).list(options),
  );
  command("get <id>", "print a study's published YAML")
    .option("--out <file>", "write it to a new file instead")
    .action(async (id, options) => (await commands()).get(id, options));
  command("delete <id>", "move a study and its data to the trash")
    .option("-f, --force", "do not ask first")
    .action(async (id, options) => (await commands()).remove(id, options));
  return config;
}
