// Builds the server and CLI with tsc, and the web app with Vite, into dist/.
import { execSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { build } from "vite";

rmSync("dist", { recursive: true, force: true });
// Standard output stays clean: `npm pack` prints the archive's name there.
execSync("npx tsc -p tsconfig.build.json", { stdio: ["ignore", 2, 2] });
chmodSync("dist/cli/main.js", 0o755);
// Under a test runner NODE_ENV is "test", which would put React's development build in the app.
process.env.NODE_ENV = "production";
await build({ configFile: "vite.config.ts", logLevel: "error" });

for (const name of readdirSync("dist/web/assets", { recursive: true }).filter((name) =>
  /\.(m?js|css|svg)$/.test(name),
)) {
  const path = `dist/web/assets/${name}`;
  const bytes = readFileSync(path);
  writeFileSync(`${path}.gz`, gzipSync(bytes));
  writeFileSync(`${path}.br`, brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
}
writeFileSync("dist/.built", "");
