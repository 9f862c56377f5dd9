import { existsSync } from "node:fs";
import { delimiter, join as joinPath } from "node:path";
import { chromium } from "playwright-core";

export const executablePath =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => joinPath(folder, name)),
    )
    .find((path) => existsSync(path));

export const launchChromium = () =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
