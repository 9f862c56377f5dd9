/** All that a log keeps of an error. */
export interface LoggedError {
  type: string;
  code?: string | number;
  status?: number;
  message?: string;
  stack?: string;
  cause?: LoggedError;
}

const MESSAGE_CHARS = 500;
const CAUSES = 4;

type Fields = Record<string, unknown>;

/** A provider words its own errors, and may repeat the prompt, the answer or part of the key in them. */
const isProviders = ({ name, code }: Fields): boolean =>
  String(name).startsWith("AI_") || code === "provider_failed";

/** PostgreSQL quotes the names of tables and constraints, and values only in a data exception or a syntax error. */
const quotesOnlyNames = ({ severity, code }: Fields): boolean =>
  typeof severity === "string" && !/^(22|42601)/.test(String(code));

/** Libraries put the input that they could not take in quotes, or on the lines after the first. */
function wording(error: Error & Fields, secrets: readonly string[]): string {
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), String(error.message));
  const [line = ""] = masked.slice(0, MESSAGE_CHARS).split("\n");
  const plain = line.replace(/\b([a-z][\w+.-]*:\/\/)(?:\S*@)?([^\s/?#]*)\S*/gi, "$1$2");
  return quotesOnlyNames(error)
    ? plain
    : plain.replace(/["“`{]|(?<!\w)'|\bReceived /, "\0").replace(/\0.*/s, "…");
}

/**
 * Picks what is safe to keep, since errors carry request bodies, headers, rows and connection strings in fields
 * of every name. `secrets` are masked wherever a message repeats them.
 */
export function loggedError(error: unknown, secrets: readonly string[] = [], depth = 0): LoggedError {
  if (typeof error !== "object" || error === null) return { type: typeof error };
  const fields = error as Fields;
  const { code, statusCode, $metadata } = fields;
  const status = statusCode ?? ($metadata as Fields | undefined)?.httpStatusCode;
  const facts = {
    code:
      typeof code === "number" || (typeof code === "string" && /^\w{1,64}$/.test(code)) ? code : undefined,
    status: typeof status === "number" ? status : undefined,
  };
  if (!(error instanceof Error)) return { type: "object", ...facts };
  const cause = error.cause ?? (error instanceof AggregateError ? error.errors[0] : undefined);
  const frames = String(error.stack)
    .replace(error.message, "")
    .match(/^ {4}at .*/gm);
  return {
    type: /^error$/i.test(error.name) ? error.constructor.name : error.name,
    ...facts,
    message: isProviders(fields) ? undefined : wording(error as Error & Fields, secrets),
    stack: frames?.map((frame) => frame.trim()).join("\n"),
    cause: cause !== undefined && depth < CAUSES ? loggedError(cause, secrets, depth + 1) : undefined,
  };
}
