// Loaded into each measured server, ours and the peers', to report on its own process when asked.
process.on("message", (question) => {
  if (question === "heap") globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({ cpuMs: (user + system) / 1000, heapBytes: process.memoryUsage().heapUsed });
});
process.on("disconnect", () => process.exit());
