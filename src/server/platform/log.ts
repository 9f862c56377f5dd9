import { destination, type Logger, levels, pino, stdTimeFunctions } from "pino";
import { loggedError } from "./logged-error.ts";
import type { Environment } from "./settings.ts";

const LEVELS = [...Object.keys(levels.values), "silent"];
/** Shorter values are placeholders, and would match ordinary words. */
const SECRET_CHARS = 8;
/** Lines that cannot be written are dropped past this. */
const UNWRITTEN_BYTES = 1024 * 1024;

const secretsIn = (env: Environment): string[] =>
  Object.entries(env)
    .map(([name, value = ""]) =>
      /(KEY|KEY_ID|SECRET|TOKEN|PASSWORD)$/.test(name) ? value.trim() : (URL.parse(value)?.password ?? ""),
    )
    .filter((secret) => secret.length >= SECRET_CHARS);

/** JSON lines on standard error. Give an error as `err`, and beside it only ids, names from the code and numbers. */
export function createLog(env: Environment): Logger {
  const level = env.COTERIE_LOG_LEVEL?.trim().toLowerCase() || "warn";
  if (!LEVELS.includes(level))
    throw new Error(`COTERIE_LOG_LEVEL must be one of ${LEVELS.join(", ")}; it is "${level}".`);
  const secrets = secretsIn(env);
  // A log on a full disk must not stop the server.
  const stream = destination({ dest: 2, sync: true, maxLength: UNWRITTEN_BYTES }).on("error", () => {});
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error: unknown) => loggedError(error, secrets) },
    },
    stream,
  );
}
