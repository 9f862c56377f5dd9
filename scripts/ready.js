// Makes a checkout runnable: installs and builds whatever is missing or older than its inputs.
// It runs before anything is installed, so it uses Node alone.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command, cwd) => execSync(command, { cwd, stdio: "inherit" });

function install(folder) {
  const installedAt = changedAt(join(folder, "node_modules/.package-lock.json"));
  if (installedAt < changedAt(join(folder, "package-lock.json"))) run("npm ci --include=dev", folder);
}

install(".");
if (process.argv.includes("--bench")) install("bench/peers");

const sources = readdirSync("src", { recursive: true }).map((name) => join("src", name));
const builtAt = changedAt("dist/.built");
if ([...sources, "package-lock.json", "vite.config.ts"].some((path) => changedAt(path) > builtAt)) {
  run("npm run build");
}
