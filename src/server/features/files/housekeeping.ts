import { rmSync } from "node:fs";
import { scratchFolder } from "../../platform/data-folder.ts";
import type { Services } from "../services.ts";
import { discardErasedStudies } from "../studies/data/erase.ts";
import { discardAbandonedImports } from "../transfer/staging.ts";
import { sweepBlobs } from "./store.ts";
import { expireUploads } from "./uploads.ts";

const EVERY_MS = 5 * 60 * 1000;

/** Frees the storage of deleted pages at once, and what a crash left behind later. Gives the way to stop. */
export function keepStorageTidy(services: Services): () => Promise<void> {
  rmSync(scratchFolder(services.settings), { recursive: true, force: true });
  let running = Promise.resolve();
  const sweep = (): void => {
    running = running
      .then(() => discardAbandonedImports(services))
      .then(() => expireUploads(services))
      .then(() => discardErasedStudies(services))
      .then(() => sweepBlobs(services))
      .catch((err: unknown) => services.log.error({ err }, "Storage could not be freed"));
  };
  const unsubscribe = services.bus.subscribe("erased", sweep, "here");
  const timer = setInterval(sweep, EVERY_MS).unref();
  sweep();
  return () => {
    unsubscribe();
    clearInterval(timer);
    return running;
  };
}
