import { setTimeout } from "node:timers/promises";

/** Four frames of a display, which still reads as smooth typing. */
const PACE_MS = 64;
/** A reply's first chunks are never held back, so that its first token shows at once. */
const UNPACED_CHUNKS = 10;
/** A chunk this large may have filled the socket's buffer, and waiting would slow a fast model down. */
const BACKLOG_BYTES = 8192;

/**
 * A model's streamed response, read only every few milliseconds. What arrives in between comes as one chunk, and
 * most of the cost of relaying tokens is for each chunk, in the layers of streams that a provider's package stacks.
 */
export function paced(response: Response): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  let chunks = 0;
  let lastBytes = 0;
  const body = new ReadableStream(
    {
      async pull(controller) {
        if (chunks++ >= UNPACED_CHUNKS && lastBytes < BACKLOG_BYTES) await setTimeout(PACE_MS);
        const { done, value } = await reader.read();
        lastBytes = value?.length ?? 0;
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, response);
}
