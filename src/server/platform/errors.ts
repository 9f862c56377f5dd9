const STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  unsupported_version: 412,
  too_large: 413,
  unsupported_type: 415,
  rate_limited: 429,
  internal: 500,
  provider_failed: 502,
  unavailable: 503,
  database_down: 503,
  storage_down: 503,
  disk_full: 507,
} as const;

export type ErrorCode = keyof typeof STATUS;

/** A refusal whose message is meant for the caller, whether a person, a script or a model. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  /** Sent beside `code` and `message`. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  get status(): (typeof STATUS)[ErrorCode] {
    return STATUS[this.code];
  }

  toJSON(): { error: { code: ErrorCode; message: string } } {
    return { error: { ...this.details, code: this.code, message: this.message } };
  }
}

/** The same answer for what does not exist and what the caller may not see. */
export function notFound(what: string): never {
  throw new Refusal("not_found", `That ${what} does not exist, or you do not have access to it.`);
}
