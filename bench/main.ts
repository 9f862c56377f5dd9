import { availableParallelism, cpus } from "node:os";
import { benchContext, benchHeap, benchStreaming } from "./agents.ts";
import { benchBlocks } from "./blocks.ts";
import { benchIndexing } from "./indexing.ts";
import { benchPanel } from "./panel.ts";
import { type Row, table } from "./results.ts";
import { benchScale, benchTransfer } from "./scale.ts";
import { benchListing, benchSearch, benchTypingUnderSearch } from "./search.ts";
import { benchCrowd, benchParticipantScript, benchStudyExport } from "./studies.ts";
import { benchCluster, benchSync } from "./sync.ts";
import { benchLargeUpload, benchSmallUploads, benchSources } from "./uploads.ts";

const SUITES: Record<string, () => Promise<Row[]>> = {
  sync: benchSync,
  cluster: benchCluster,
  "large-upload": benchLargeUpload,
  "small-uploads": benchSmallUploads,
  sources: benchSources,
  indexing: benchIndexing,
  search: benchSearch,
  listing: benchListing,
  "search-typing": benchTypingUnderSearch,
  blocks: benchBlocks,
  streaming: benchStreaming,
  context: benchContext,
  crowd: benchCrowd,
  "participant-script": benchParticipantScript,
  "study-export": benchStudyExport,
  heap: benchHeap,
  scale: benchScale,
  transfer: benchTransfer,
  panel: benchPanel,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const rows: Row[] = [];
for (const name of chosen) {
  const suite = SUITES[name];
  if (!suite)
    throw new Error(`There is no benchmark "${name}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  console.error(`Running ${name}...`);
  rows.push(...(await suite()));
}
console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n\n${table(rows)}`,
);
