import type { Command } from "commander";

const commands = (): Promise<typeof import("./media.ts")> => import("./media.ts");

export function addMediaCommands(program: Command): void {
  const media = program.command("media").description("manage the images, audio and video that studies show");
  const command = (usage: string, description: string): Command =>
    media
      .command(usage)
      .description(description)
      .option("--bucket <drive>", "a drive's id or name; Your Pages otherwise")
      .option("--json", "print the result as JSON");

  command(
    "upload <file>",
    "store a file in the drive's Media folder, and print an address that anyone can load",
  )
    .option("--object <path>", "its path in that folder; the file's name otherwise")
    .option("--content-type <type>", "the type to serve it as; its name decides otherwise")
    .option("--metadata <json>", "a JSON object to keep with it")
    .option("--private", "give it no public address")
    .action(async (file, options) => (await commands()).upload(file, options));
  command("list", "list a drive's media")
    .option("--prefix <text>", "only objects that start with this")
    .action(async (options) => (await commands()).list(options));
  command("delete <object>", "move media to the trash, which ends its address")
    .option("-f, --force", "do not ask first")
    .action(async (object, options) => (await commands()).remove(object, options));
}
