import { ApiError } from "../../shared/client.ts";

/** A sentence for the user. The server's own messages are written for people; the browser's are not. */
export function errorMessage(error: unknown): string {
  if (error instanceof ApiError) return error.message;
  if (error instanceof TypeError && /fetch|load failed|import/i.test(error.message))
    return "The server cannot be reached. Check your connection and try again.";
  return error instanceof Error ? error.message : "Something went wrong.";
}
