// Builds the server and CLI with tsc and the web app with Vite, into dist/ or the folder given.
import { execSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "vite";

const out = resolve(process.argv[2] ?? "dist");
rmSync(out, { recursive: true, force: true });
// Standard output stays clean: `npm pack` prints the archive's name there.
execSync(`npx tsc -p tsconfig.build.json --outDir "${out}"`, { stdio: ["ignore", 2, 2] });
chmodSync(resolve(out, "cli/main.js"), 0o755);
await build({ configFile: "vite.config.ts", logLevel: "error", build: { outDir: resolve(out, "web") } });
writeFileSync(resolve(out, ".built"), "");
