import type { APICallError } from "@ai-sdk/provider";
import { z } from "zod";
import { TurnFailure } from "./budget.ts";

const RETRIES = 3;
const LONGEST_WAIT_MS = 60_000;

/** Inside a stream that began with 200, Anthropic names an error's type, and OpenRouter gives its status as `code`. */
const STATUS_OF_TYPE: Record<string, number> = {
  rate_limit_error: 429,
  api_error: 500,
  overloaded_error: 529,
};

/** OpenRouter says only "Provider returned error", and encloses what the provider said. */
const Enclosed = z.object({ error: z.object({ metadata: z.object({ raw: z.string() }) }) });

function enclosedMessage(body = ""): string | undefined {
  try {
    return Enclosed.parse(JSON.parse(body)).error.metadata.raw;
  } catch {
    return undefined;
  }
}

/** What is thrown, or sent inside a stream, has some of these fields. */
function fieldsOf(error: unknown): Partial<APICallError> {
  const given: Partial<APICallError> & { type?: string; code?: unknown } =
    (typeof error === "object" && error) || {};
  const { responseHeaders, responseBody, type = "", code } = given;
  const statusCode =
    given.statusCode ?? (typeof code === "number" && code >= 400 ? code : STATUS_OF_TYPE[type]);
  const isRetryable = given.isRetryable ?? (statusCode === 429 || (statusCode ?? 0) >= 500);
  const message = enclosedMessage(responseBody) ?? given.message;
  return { statusCode, isRetryable, message, responseHeaders, responseBody };
}

/** How long to wait before trying again, or undefined to give up. */
export function retryDelay(error: unknown, retries: number): number | undefined {
  const { isRetryable, responseHeaders, responseBody } = fieldsOf(error);
  if (!isRetryable || retries >= RETRIES) return undefined;
  // Gemini sends no header, and names its wait in the body.
  const after =
    responseHeaders?.["retry-after"] ?? responseBody?.match(/"retryDelay":\s*"([\d.]+)s"/)?.[1] ?? "";
  const asked = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  const wait = Number.isNaN(asked) ? 1000 * 2 ** retries : Math.max(0, asked);
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
}

/** Providers do not say how much a model can take, only that a prompt was too much. */
export function isOverflow(error: unknown): boolean {
  const { statusCode, message = "" } = fieldsOf(error);
  const tooLong = /context.(length|window|size|limit)|too long|maximum number of tokens/i.test(message);
  return statusCode === 413 || (statusCode === 400 && tooLong);
}

/** Nor do they say which models take images, and each words its refusal of them in its own way. */
export function mayRefuseImages(error: unknown): boolean {
  const { statusCode = 0, message = "" } = fieldsOf(error);
  return [400, 413, 415, 422].includes(statusCode) || /image|vision|multi.?modal/i.test(message);
}

/** Thinking is signed for one account, and Claude's also for everything that came before it in the prompt. */
export function refusesThinking(error: unknown): boolean {
  const { statusCode, message = "" } = fieldsOf(error);
  return statusCode === 400 && /signature|thinking.{0,2} block|encrypted.content/i.test(message);
}

export function providerFailure(error: unknown): TurnFailure {
  if (error instanceof TurnFailure) return error;
  const { statusCode, message = String(error) } = fieldsOf(error);
  // What a provider says of a wrong key can quote part of it.
  const reason =
    statusCode === 401 ? "the key was refused. An admin can change it under Settings, Models." : message;
  return new TurnFailure("provider_failed", `The model did not answer: ${reason.slice(0, 500)}`, {
    cause: error,
  });
}
