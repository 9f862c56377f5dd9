/** Sizes past which the server refuses. docs/limits.md lists them for users. */
export const LIMITS = {
  titleChars: 255,
  documentChars: 4_000_000,
  /** One JSON request or sync message: the largest document, at its widest encoding. */
  messageBytes: 32 * 1024 * 1024,
  /** On each node. `heldBytes` is for all slow clients together, and an upload over `largeBytes` is a transfer. */
  connections: {
    heldBytes: 256 * 1024 ** 2,
    pipelined: 32,
    perMember: 10_000,
    perParticipant: 100,
    transfers: 32,
    largeBytes: 1024 ** 2,
  },
  jsonDepth: 200,
  modelListSeconds: 15,
  fileBytes: 5 * 1024 ** 3,
  importBytes: 10 * 1024 ** 3,
  importEntries: 100_000,
  /** The `[`, `]` and `!` in one line that import and export look at for links. */
  lineMarks: 20_000,
  uploadMinutes: 120,
  /** Resumable uploads: a person's unfinished ones, the requests of one, and how long it may lie idle. */
  uploads: { unfinished: 1000, parts: 10_000, idleHours: 24 },
  /** The files and folders in one attached source, and the most bytes of one that a scan reads to hash it. */
  sources: { entries: 1_000_000, hashedBytes: 256 * 1024 ** 2 },
  /** What is read of one file. Of a longer text, the start is indexed. */
  indexing: {
    fileBytes: 256 * 1024 ** 2,
    unzippedBytes: 256 * 1024 ** 2,
    pixels: 300_000_000,
    textChars: 4_000_000,
    htmlDepth: 500,
    seconds: 120,
    memoryBytes: 1536 * 1024 ** 2,
  },
  labels: { descriptionChars: 5000, tagChars: 60, tags: 100 },
  blocks: {
    perPage: 200,
    charsPerPage: 300_000,
    /** One block's YAML. */
    chars: 50_000,
    lineChars: 500,
    depth: 32,
    /** In one Custom UI. */
    components: 200,
    queries: 50,
    files: { usual: 12, most: 100 },
    searchesPerRun: 500,
    /** How much of a document an embed shows. */
    embedChars: 20_000,
    /** `create_page`'s `queryText`. */
    queryText: { words: 14, chars: 160 },
  },
  tasks: 5000,
  /** A study's YAML; `expandedChars` is its size once aliases and HTML files are written out. */
  studyFile: { chars: 2_000_000, expandedChars: 16_000_000, depth: 64, htmlBytes: 1024 ** 2 },
  treeDepth: 64,
  study: {
    arrivalsPerMinute: 10_000,
    /** From one address, which a whole lecture hall may share. */
    registrations: { attempts: 1000, minutes: 10 },
    answerChars: 100_000,
    requestBytes: 2 * 1024 * 1024,
    stateChars: 2_000_000,
    sessionEvents: 100_000,
    dataDepth: 32,
    messageChars: 20_000,
    replySeconds: 60,
    replySteps: 8,
    testParticipants: 2000,
    testRunDays: 30,
    csvColumns: 16_000,
  },
  listItems: 1000,
  /** Pages named in one request to trash, move or restore many. */
  bulkPages: 10_000,
  suggestions: { largeBytes: 100 * 1024 ** 2, oldDays: 365 },
  automations: { perDrive: 100, promptChars: 10_000, asksPerDay: 1000 },
  search: {
    queryChars: 1000,
    results: 200,
    patternMs: 3000,
    filters: 20,
    embeddedChars: 1_000_000,
    dimensions: 16_000,
    embedQueryMs: 2000,
  },
  ask: { files: 20, seconds: 60 },
  usage: { days: 366, capTokens: 1e12 },
  passwordChars: { min: 8, max: 256 },
  sso: { minutes: 15, providerSeconds: 10, requests: { attempts: 2000, minutes: 10 } },
  chatMessageChars: 100_000,
  systemPromptChars: 50_000,
  panel: {
    mentions: 50,
    imageBytes: 30 * 1024 ** 2,
    imagesPerMessage: 10,
    /** In one conversation. */
    images: 500,
    /** The newest of a conversation's images, which the model is sent. */
    imagesShown: 20,
    stripFiles: 50,
    catalogFiles: 100,
    uiStateChars: 16_000,
    plannedBlocks: 30,
    buildSteps: 12,
  },
  /** Turns waiting in one conversation. */
  queuedTurns: 100,
  /** One budget for a turn and every agent that it consults. */
  turn: { steps: 50, tokens: 3_000_000, minutes: 20, agents: 3 },
} as const;
