import { createStore } from "../../ui/store.ts";
import { toastError } from "../../ui/toast.tsx";

type Module = typeof import("../../features/blocks/in-editor.tsx");

/** The code that reads and draws blocks. Text is drawn without waiting for it. */
export const blockCode = createStore<Module | undefined>(undefined);

async function load(): Promise<Module> {
  const loaded = await import("../../features/blocks/in-editor.tsx");
  blockCode.set(loaded);
  return loaded;
}

/** Runs at once if the code is here, so that it acts on the text as it is now. */
export function withBlocks(act: (loaded: Module) => void): void {
  const loaded = blockCode.get();
  if (loaded) act(loaded);
  else load().then(act, toastError);
}

// A failure is reported when a block needs the code.
load().catch(() => {});
