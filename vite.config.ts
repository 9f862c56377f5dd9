import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Emits /sw.js with the list of this build's files, so that every build is a new service worker. */
function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    enforce: "post",
    generateBundle(_, bundle) {
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
      const files = JSON.stringify(["icon.svg", ...assets].map((name) => `/${name}`));
      const build = createHash("sha256").update(files).digest("hex").slice(0, 12);
      const code = readFileSync(new URL("src/web/offline/service-worker.js", import.meta.url), "utf8");
      const source = `const BUILD = "${build}";\nconst FILES = ${files};\n${code}`;
      this.emitFile({ type: "asset", fileName: "sw.js", source });
    },
  };
}

export default defineConfig({
  root: "src/web",
  plugins: [react(), tailwindcss(), serviceWorker()],
  build: { outDir: "../../dist/web", emptyOutDir: true, reportCompressedSize: false },
});
