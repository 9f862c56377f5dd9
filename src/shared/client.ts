import type { Api } from "../server/api.ts";

export type Route = keyof Api;
export type Input<R extends Route> = Api[R]["input"];
export type Output<R extends Route> = Api[R]["output"];

export class ApiError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export interface Connection {
  /** The server's address; empty in the browser. */
  url: string;
  headers?: Record<string, string>;
}

/** Path parameters and query or body fields go in one object; raw bytes and a signal go in `init`. */
type Arguments<R extends Route> =
  Record<string, never> extends Input<R>
    ? [input?: Input<R>, init?: RequestInit]
    : [input: Input<R>, init?: RequestInit];

export interface Client {
  /** Calls an operation that answers with JSON. */
  <R extends Route>(route: R, ...rest: Arguments<R>): Promise<Output<R>>;
  /** Calls an operation and gives its successful response unread, for downloads and event streams. */
  fetch<R extends Route>(route: R, ...rest: Arguments<R>): Promise<Response>;
}

async function send(
  connection: Connection,
  route: string,
  input: unknown,
  init: RequestInit = {},
): Promise<Response> {
  const [method = "GET", template = ""] = route.split(" ");
  const fields: Record<string, unknown> = { ...(input as object) };
  let path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(fields[name]);
    delete fields[name];
    return value.split("/").map(encodeURIComponent).join("/");
  });
  const headers = new Headers(init.headers);
  for (const [name, value] of Object.entries(connection.headers ?? {})) headers.set(name, value);
  let body = init.body;
  if (body != null || !method.startsWith("P")) {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
    if (given.length > 0)
      path += `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
  } else {
    body = JSON.stringify(fields);
    headers.set("content-type", "application/json");
  }
  const response = await fetch(connection.url + path, { ...init, method, headers, body });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const failure: { error?: { code: string; message: string } } = await response.json().catch(() => ({}));
  const { code, message } = failure.error ?? {
    code: "unavailable",
    message: `The server answered ${response.status}.`,
  };
  throw new ApiError(response.status, code, message);
}

/** The typed client that the web app and the CLI share: `api("GET /api/pages/{pageId}", { pageId })`. */
export function createClient(connection: Connection): Client {
  const raw: Client["fetch"] = (route, ...[input, init]) => send(connection, route, input, init);
  const json = async <R extends Route>(route: R, ...rest: Arguments<R>): Promise<Output<R>> =>
    (await raw(route, ...rest)).json();
  return Object.assign(json, { fetch: raw });
}
