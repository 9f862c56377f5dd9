import { parentPort, workerData } from "node:worker_threads";
import { Refusal } from "../../platform/errors.ts";
import { outageOf } from "../../platform/outages.ts";
import { openStore } from "./store.ts";
import type { Reply, Request } from "./thread.ts";

/** What a thread can be asked to do. Each loads only the code of the jobs that it gets. */
const JOBS = {
  indexBatch: async () => (await import("./indexing.ts")).indexBatch,
  findDrift: async () => (await import("./indexing.ts")).findDrift,
  tidy: async () => (await import("./indexing.ts")).tidy,
  text: async () => (await import("./ranked.ts")).searchText,
  subject: async () => (await import("./ranked.ts")).subjectOf,
  list: async () => (await import("../library/listing.ts")).list,
  totals: async () => (await import("../library/totals.ts")).totals,
  matchingIds: async () => (await import("../library/matched.ts")).matchingIds,
  duePages: async () => (await import("../embeddings/due.ts")).duePages,
  chunkPages: async () => (await import("../embeddings/due.ts")).chunkPages,
  unusedHashes: async () => (await import("../embeddings/due.ts")).unusedHashes,
  embeddingCounts: async () => (await import("../embeddings/due.ts")).embeddingCounts,
  countIndexed: async () => (await import("../library/counts.ts")).countIndexed,
  countTags: async () => (await import("../library/counts.ts")).countTags,
  regex: async () => (await import("./regex.ts")).searchRegex,
  glob: async () => (await import("./glob.ts")).searchGlob,
  sampleMatches: async () => (await import("../automations/sample.ts")).sampleMatches,
  listProposals: async () => (await import("../hygiene/survey.ts")).listProposals,
  findProposals: async () => (await import("../hygiene/survey.ts")).findProposals,
  context: async () => (await import("../context/assemble.ts")).assemble,
};

export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>> };

const store = await openStore(workerData);
const loaded = new Map<keyof Jobs, Promise<Jobs[keyof Jobs]>>();

async function run({ id, name, input }: Request): Promise<Reply> {
  try {
    const job = loaded.get(name) ?? JOBS[name]();
    loaded.set(name, job);
    return { id, output: await Reflect.apply(await job, undefined, [store, ...input]) };
  } catch (error) {
    const { message, stack } = error as Error;
    return { id, error: { message, stack, code: error instanceof Refusal ? error.code : outageOf(error) } };
  }
}

parentPort?.on("message", async (request: Request | "close") => {
  if (request !== "close") return parentPort?.postMessage(await run(request));
  await store.close();
  parentPort?.close();
});
