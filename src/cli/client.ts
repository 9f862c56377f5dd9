import { type Command, Option } from "commander";

const json = (): Option => new Option("--json", "print the result as JSON");
const drive = (): Option =>
  new Option("--drive <id>", "the drive; `coterie drives` lists their ids").makeOptionMandatory();

/** The commands that talk to a running server. Each loads its code when it runs, so that all start fast. */
export function addClientCommands(program: Command): void {
  program
    .command("login")
    .description("connect to a server, and remember it for the other commands")
    .argument("[url]", "the server's address")
    .option("--url <url>", "the same, as a flag")
    .option("--email <email>", "sign in with this address, to make an API key")
    .option("--password-stdin", "read the password from standard input")
    .addOption(
      new Option("--key-stdin", "read an API key that you already have from standard input").conflicts([
        "email",
        "passwordStdin",
      ]),
    )
    .option("--scopes <list>", "the scopes of the key that signing in makes", "read,write,agent:run")
    .addOption(json())
    .action(async (url, options) => (await import("./login.ts")).login({ url, ...options }));
  program
    .command("drives")
    .description("list the drives that you can open")
    .addOption(json())
    .action(async (options) => (await import("./drives.ts")).listDrives(options));
  program
    .command("ask")
    .description("search a drive, and sum up what is found")
    .argument("<query...>", 'in plain language, such as "last year\'s PDFs about pricing"')
    .addOption(drive())
    .addOption(json())
    .action(async (words, options) => (await import("./ask.ts")).askDrive(words.join(" "), options));
  program
    .command("audit")
    .description("show the audit log, newest first; for workspace admins")
    .option("--topic <topic>", "member, sign_in, key, sharing, publishing, settings or agent")
    .option("--action <action>", "one kind of entry, such as key.created")
    .option("--user <email or id>", "who did it, or asked for it")
    .option("--member <email or id>", "whom it was done to")
    .option("--drive <id>", "in this drive")
    .option("--page <id>", "to this page")
    .option("--run <id>", "in this turn of an agent")
    .option("--since <time>", "at or after a date or time, such as 2026-01-31")
    .option("--until <time>", "before a date or time")
    .option("--before <id>", "only entries before this one")
    .addOption(new Option("--after <id>", "only entries after this one, oldest first").conflicts("before"))
    .option("--limit <count>", "how many to show", "50")
    .addOption(new Option("--csv", "print every match as CSV").conflicts(["json", "limit"]))
    .addOption(json())
    .action(async (options) => (await import("./audit.ts")).showAudit(options));
  program
    .command("usage")
    .description("show the tokens that models have used: your own, or for an admin everyone's")
    .addOption(
      new Option("--by <what>", "what each row is")
        .choices(["member", "agent", "day", "model", "purpose"])
        .default("member"),
    )
    .option("--days <number>", "how many days, ending with today", "30")
    .option("--member <id>", "only this member's")
    .option("--agent <id>", "only this agent's")
    .option("--model <name>", "only this provider/model")
    .addOption(json())
    .action(async (options) => (await import("./usage.ts")).showUsage(options));
  program
    .command("mcp")
    .description("offer the server's tools to an MCP client, over standard input and output")
    .action(async () => (await import("./mcp.ts")).relayMcp());
  program
    .command("import")
    .description("import what is in a folder or a zip, or one file")
    .argument("<path>", "Markdown and other files, an Obsidian vault, a Notion export or a Coterie export")
    .addOption(drive())
    .option("--parent <id>", "the page to import under; the top of the drive otherwise")
    .addOption(json())
    .action(async (path, options) => (await import("./import.ts")).importPath(path, options));
  program
    .command("upload")
    .description("upload files and folders as they are; run it again to resume, or to send what changed")
    .argument("<path...>", "files and folders")
    .addOption(drive())
    .option("--to <folder>", "a path in the drive, like Photos/2025, made if it is missing")
    .addOption(json())
    .action(async (paths, options) => (await import("./upload.ts")).uploadPaths(paths, options));
  program
    .command("export")
    .description("export a drive as Markdown and files")
    .addOption(drive())
    .requiredOption("--out <path>", "a new or empty folder, or a name that ends in .zip")
    .option("--page <id>", "only this page, and those under it")
    .option("--force", "write over files that are already there; others are left alone")
    .addOption(json())
    .action(async (options) => (await import("./export.ts")).exportDrive(options));
}
