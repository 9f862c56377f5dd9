import type { APICallError } from "@ai-sdk/provider";
import { TurnFailure } from "./budget.ts";

const RETRIES = 3;
const LONGEST_WAIT_MS = 60_000;

/** What is thrown, or sent inside a stream, has some of these fields. */
const fieldsOf = (error: unknown): Partial<APICallError> => (typeof error === "object" && error) || {};

/** How long to wait before trying again, or undefined to give up. */
export function retryDelay(error: unknown, retries: number): number | undefined {
  const { isRetryable, responseHeaders } = fieldsOf(error);
  if (!isRetryable || retries >= RETRIES) return undefined;
  const after = responseHeaders?.["retry-after"] ?? "";
  const asked = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  const wait = Number.isNaN(asked) ? 1000 * 2 ** retries : Math.max(0, asked);
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
}

/** Providers do not say how much a model can take, only that a prompt was too much. */
export function isOverflow(error: unknown): boolean {
  const { statusCode, message = "" } = fieldsOf(error);
  const tooLong = /context.(length|window|size)|too long|maximum number of tokens/i.test(message);
  return statusCode === 413 || (statusCode === 400 && tooLong);
}

/** Nor do they say which models take images, and each words its refusal of them in its own way. */
export function mayRefuseImages(error: unknown): boolean {
  const { statusCode = 0, message = "" } = fieldsOf(error);
  return [400, 413, 415, 422].includes(statusCode) || /image|vision|multi.?modal/i.test(message);
}

export function providerFailure(error: unknown): TurnFailure {
  const { statusCode, message = String(error) } = fieldsOf(error);
  // What a provider says of a wrong key can quote part of it.
  const reason =
    statusCode === 401 ? "the key was refused. An admin can change it under Settings, Models." : message;
  return new TurnFailure("provider_failed", `The model did not answer: ${reason.slice(0, 500)}`);
}
