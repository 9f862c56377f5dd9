import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin, type Rollup } from "vite";

/** The chunks that a document needs when the server is down: the app, its view, and what the editor loads on use. */
const OFFLINE = /src\/web\/(index\.html|features\/documents\/DocumentView\.tsx|editor\/)|@codemirror\//;
const LATIN_FONT = /-latin-wght-.*\.woff2$/;

function offlineFiles(bundle: Rollup.OutputBundle): string[] {
  const files = new Set(
    Object.values(bundle)
      .filter((file) =>
        file.type === "chunk" ? OFFLINE.test(file.facadeModuleId ?? "") : LATIN_FONT.test(file.fileName),
      )
      .map(({ fileName }) => fileName),
  );
  // A set's loop also visits what is added during it.
  for (const name of files) {
    const file = bundle[name];
    if (file?.type !== "chunk") continue;
    for (const needed of [...file.imports, ...(file.viteMetadata?.importedCss ?? [])]) files.add(needed);
  }
  return ["icon.svg", ...files].map((name) => `/${name}`);
}

/** Emits /sw.js with the files to keep and a hash of all, so that every build is a new service worker. */
function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    enforce: "post",
    generateBundle(_, bundle) {
      const files = JSON.stringify(offlineFiles(bundle));
      const build = createHash("sha256").update(Object.keys(bundle).join()).digest("hex").slice(0, 12);
      const code = readFileSync(new URL("src/web/offline/service-worker.js", import.meta.url), "utf8");
      const source = `const BUILD = "${build}";\nconst FILES = ${files};\n${code}`;
      this.emitFile({ type: "asset", fileName: "sw.js", source });
    },
  };
}

/** What pdf.js fetches by name as a document needs it: its worker, decoders, character maps and fonts. */
function pdfParts(): Plugin {
  const root = pathToFileURL(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
  const folders = {
    "legacy/build": /^pdf\.worker\.min\.mjs$/,
    wasm: /nowasm|LICENSE/,
    cmaps: /./,
    standard_fonts: /./,
  };
  return {
    name: "pdf-parts",
    generateBundle() {
      const { version } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
      for (const [folder, wanted] of Object.entries(folders))
        for (const name of readdirSync(new URL(folder, root)).filter((each) => wanted.test(each))) {
          const source = readFileSync(new URL(`${folder}/${name}`, root));
          this.emitFile({ type: "asset", fileName: `assets/pdfjs-${version}/${name}`, source });
        }
    },
  };
}

export default defineConfig({
  root: "src/web",
  plugins: [react(), tailwindcss(), pdfParts(), serviceWorker()],
  build: {
    outDir: "../../dist/web",
    emptyOutDir: true,
    reportCompressedSize: false,
    rolldownOptions: { input: ["src/web/index.html", "src/web/participant.html"] },
  },
});
