import { type Command, InvalidArgumentError, Option } from "commander";
import { readSettings } from "../server/platform/settings.ts";

import { backUp, restore } from "./backup.ts";
import { checkedSettings } from "./settings.ts";
import { pipedSecret, print } from "./terminal.ts";

const DRAIN_MS = 20_000;
const SIGNALS = ["SIGINT", "SIGTERM"];

const dataOption = (): Option => new Option("--data <dir>", "the data folder").default("./coterie-data");

function parsePort(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}

async function serve({ data, host, port }: { data: string; host: string; port: number }): Promise<void> {
  const { startServer } = await import("../server/main.ts");
  const settings = await checkedSettings(data);
  const server = await startServer(settings, { host, port }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE"
      ? new Error(`Port ${port} is in use. Choose another with --port.`)
      : error;
  });
  let isStopping = false;
  const stop = (): void => {
    if (isStopping) return;
    isStopping = true;
    // Not at once: under `npm start` one Ctrl+C can arrive twice, from the terminal and from npm.
    setTimeout(() => {
      for (const signal of SIGNALS) process.on(signal, () => process.exit(1));
      console.error("Waiting for requests and agents' turns to finish. Another signal stops at once.");
    }, 1000);
    // Past this, something that will not answer is being waited for. Nothing that was acknowledged is at risk.
    setTimeout(() => process.exit(1), DRAIN_MS + 5000);
    void server.close(DRAIN_MS).then(() => process.exit());
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  const setup = server.setupUrl
    ? `\n\nOpen this one-time link to create the admin:\n\n  ${server.setupUrl}\n`
    : "";
  const files = settings.env.COTERIE_S3_BUCKET ? `the bucket ${settings.env.COTERIE_S3_BUCKET}` : undefined;
  const places = new Set([settings.databaseUrl ? "PostgreSQL" : settings.dataDir, files ?? settings.dataDir]);
  console.log(`Coterie is running at ${server.url} with its data in ${[...places].join(" and ")}${setup}`);
}

async function addUser({
  data,
  json,
  ...user
}: {
  data: string;
  json?: boolean;
  email: string;
  name: string;
  admin?: boolean;
}): Promise<void> {
  const password = await pipedSecret();
  const offline = await import("../server/offline.ts");
  const added = await offline.addUser(readSettings(data, process.env), { ...user, password });
  console.log(
    json
      ? JSON.stringify(added)
      : `Added ${added.email} as ${added.role === "admin" ? "an admin" : "a member"}.`,
  );
}

async function recoverUser({
  data,
  email,
  json,
}: {
  data: string;
  email: string;
  json?: boolean;
}): Promise<void> {
  const settings = readSettings(data, process.env);
  const { issueRecoveryLink } = await import("../server/offline.ts");
  const link = await issueRecoveryLink(settings, {
    email,
    origin: settings.publicUrl ?? "http://127.0.0.1:3000",
  });
  const guess = settings.publicUrl
    ? []
    : ["", "If the server has another address, put that in front of /join."];
  print(json, link, [`This link signs ${email} in once, within a day:`, "", `  ${link.url}`, ...guess]);
}

/** The commands that run where the data is. They alone load the server's code. */
export function addHostCommands(program: Command): void {
  program
    .command("serve")
    .description("run the server")
    .option("--port <port>", "the port to listen on; 0 for any free one", parsePort, 3000)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .addOption(dataOption())
    .action(serve);
  const user = program.command("user").description("manage members from the server's machine");
  user
    .command("recover")
    .description("print a one-time link that signs a member in, even when password sign-in is off")
    .requiredOption("--email <email>", "their email address")
    .option("--json", "print the link as JSON")
    .addOption(dataOption())
    .action(recoverUser);
  user
    .command("add")
    .description("add a member to the first workspace, whether or not the server runs")
    .requiredOption("--email <email>", "their email address")
    .requiredOption("--name <name>", "their name")
    .requiredOption("--password-stdin", "read their password from standard input")
    .option("--admin", "make them a workspace admin")
    .option("--json", "print the member as JSON")
    .addOption(dataOption())
    .action(addUser);
  program
    .command("backup <file>")
    .description("write the database and the stored files to one file, whether or not the server runs")
    .option("--allow-missing", "go on without stored files that cannot be found")
    .option("--json", "print the result as JSON")
    .addOption(dataOption())
    .action(backUp);
  program
    .command("restore <file>")
    .description("restore a backup into a new data folder or an empty database")
    .option("--new-secret", "go on without the secret that the backup was made under")
    .option("--json", "print the result as JSON")
    .addOption(dataOption())
    .action(restore);
}
