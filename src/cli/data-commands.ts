import { type Command, InvalidArgumentError, Option } from "commander";
import { EXPORT_FORMATS } from "../shared/studies/exports.ts";

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** Adds `data`, and `simulate` under `config`. */
export function addDataCommands(program: Command, config: Command): void {
  config
    .command("simulate <id>")
    .description("walk scripted participants through a study; its agents answer them for real")
    .option("--participants <n>", "how many", wholeNumber, 10)
    .option("--seed <n>", "the seed of their answers", wholeNumber, 1)
    .option("--json", "print the result as JSON")
    .action(async (id, options) => (await import("./simulate.ts")).simulate(id, options));
  const data = program.command("data").description("export or delete a study's data");
  data
    .command("export <id>")
    .description("write a study's seven data files")
    .addOption(new Option("--format <format>").choices(EXPORT_FORMATS).default("csv"))
    .option("--out <folder>", "where to write them", ".")
    .option("--include-test", "add previews and simulations")
    .option("--bom", "start each CSV with the mark that Excel needs to read UTF-8")
    .option("--json", "print the result as JSON")
    .action(async (id, options) => (await import("./data.ts")).exportData(id, options));
  data
    .command("delete <id> <participant>")
    .description("delete one participant's data for good, by session id or Prolific id")
    .option("--with-shared", "also delete their groups' chats and workspaces")
    .option("-f, --force", "do not ask first")
    .option("--json", "print the result as JSON")
    .action(async (id, participant, options) =>
      (await import("./data.ts")).deleteParticipant(id, participant, options),
    );
}
