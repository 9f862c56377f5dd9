import { downloadZip } from "client-zip";
import { checkImportSize } from "../../../shared/transfer.ts";
import type { Chosen } from "./chosen.ts";

/** One zip of everything chosen, unless that is a zip already. */
export async function pack(
  chosen: Chosen[],
  signal: AbortSignal,
  onProgress: (done: number) => void,
): Promise<Blob> {
  checkImportSize(
    chosen.length,
    chosen.reduce((bytes, { input }) => bytes + (input?.size ?? 0), 0),
  );
  const [first] = chosen;
  if (chosen.length === 1 && first?.input && /^[^/]+\.zip$/i.test(first.name)) return first.input;
  function* entries(): Generator<Chosen> {
    for (const [index, entry] of chosen.entries()) {
      signal.throwIfAborted();
      if (index % 20 === 0) onProgress(index);
      yield entry;
    }
  }
  return downloadZip(entries())
    .blob()
    .catch(() => {
      throw new Error("These files could not be read. Zip them and import the zip, or use the command line.");
    });
}
