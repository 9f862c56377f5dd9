// The least that a chat route on the AI SDK does: no sign-in, no storage, no resuming.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { anthropic } from "@ai-sdk/anthropic";
import { streamText } from "ai";

globalThis.AI_SDK_LOG_WARNINGS = false;
const server = createServer(async (request, response) => {
  const { content } = await json(request);
  streamText({ model: anthropic("claude-sonnet-4-5"), prompt: content }).pipeUIMessageStreamToResponse(
    response,
  );
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
