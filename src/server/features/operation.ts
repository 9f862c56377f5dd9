import type { Readable } from "node:stream";
import { z } from "zod";
import { LIMITS } from "../../shared/limits.ts";
import { type Actor, barred, type Effect, type Group, TOOL_GROUPS } from "../access/actor.ts";
import { Refusal } from "../platform/errors.ts";
import type { Services } from "./services.ts";
import type { Session } from "./studies/flow/session.ts";
import type { Turn } from "./turn.ts";

/** The few things that an operation may need from its HTTP request. */
export interface Http {
  /** Where links to this server start. */
  origin: string;
  address: string;
  /** As sent: a GET operation also answers HEAD. */
  method: string;
  /** Unread, for operations declared with `body: "bytes"`. */
  body: Readable;
  /** Whether the caller has hung up without waiting for the answer. */
  hasLeft(): boolean;
  header(name: string): string | undefined;
  /** Adds to the answer, be it a result or a refusal. */
  setHeaders(headers: Record<string, string | number>): void;
  cookie(name: string): string | undefined;
  /** Sets a cookie that scripts cannot read; for 0 seconds, removes it. */
  setCookie(name: string, value: string, seconds: number): void;
  session: string | undefined;
  /** Signs the browser in, or with null out. */
  setSession(token: string | null): void;
}

export interface Context extends Services {
  actor: Actor;
  /** Present when an agent is the caller. */
  turn?: Turn;
}

export type HttpContext = Context & { http: Http };
export type PublicContext = Services & { http: Http };
/** A study's participant is no member: their token opens their own session and nothing else. */
export type ParticipantContext = PublicContext & { participant: Session };

/** `{name}` takes one path segment into the input field of that name; `{path}` takes all the rest. */
type Route = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS"} /api/${string}`;

interface Definition<R extends Route, I extends z.ZodObject, O extends z.ZodType, C> {
  name: string;
  /** For people in the API reference and, in a tool group, for a model that has nothing else to go on. */
  description: string;
  effect: Effect;
  route: R;
  status?: 201 | 204 | 303;
  /** The request's body is raw bytes, and the input comes from its path and query. */
  body?: "bytes";
  input: I;
  output: O;
  /** For a destructive tool's confirm card: exactly what this input would affect. Refuses as the handler would. */
  affects?(context: C, input: z.output<I>): Promise<string>;
  /** Authorizes the actor itself: no adapter checks rights for it. */
  handler(context: C, input: z.output<I>): Promise<z.output<O>>;
}

export type ToolGroup = (typeof TOOL_GROUPS)[number];

/** One capability of the product. HTTP routes, OpenAPI and agents' tools are all derived from these. */
export type Operation<
  R extends Route = Route,
  I extends z.ZodObject = z.ZodObject,
  O extends z.ZodType = z.ZodType,
> =
  | (Definition<R, I, O, Context> & { group: ToolGroup })
  | (Definition<R, I, O, HttpContext> & { group: Exclude<Group, ToolGroup> })
  | (Definition<R, I, O, PublicContext> & { group: "public" })
  | (Definition<R, I, O, ParticipantContext> & { group: "participant" });

export type Tool = Extract<Operation, { group: ToolGroup }>;

/** A tool that an agent alone is given needs no route. */
export type AgentTool = Omit<Tool, "route">;

export const operation = <R extends Route, I extends z.ZodObject, O extends z.ZodType>(
  definition: Operation<R, I, O>,
): Operation<R, I, O> => definition;

export const isTool = (candidate: Operation): candidate is Tool =>
  TOOL_GROUPS.some((group) => group === candidate.group);

/** Neither database stores a lone surrogate, and PostgreSQL refuses NUL. */
function checkText(value: unknown, field: string): void {
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    throw new Refusal("invalid", `${field}: holds a NUL character or broken Unicode.`);
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) checkText(inner, field ? `${field}.${key}` : key);
}

/** Validation, and whatever reads a value later, recurses into it. */
function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > LIMITS.jsonDepth)
    throw new Refusal("invalid", `The input may be nested at most ${LIMITS.jsonDepth} levels deep.`);
  for (const inner of Object.values(value)) checkDepth(inner, depth + 1);
}

export function parseInput<I extends z.ZodType>(schema: I, raw: unknown): z.output<I> {
  checkDepth(raw, 1);
  const parsed = schema.safeParse(raw);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) =>
      path.length > 0 ? `${path.join(".")}: ${message}` : message,
    );
    throw new Refusal("invalid", problems.slice(0, 10).join("; "));
  }
  checkText(parsed.data, "");
  return parsed.data;
}

export function requireAllowed(actor: Actor, group: Group, effect: Effect): void {
  const reason = barred(actor, group, effect);
  if (reason) throw new Refusal("forbidden", reason);
}

/** The one way that an adapter runs an operation for an actor. */
export async function invoke<C extends Context>(
  target: Omit<Definition<Route, z.ZodObject, z.ZodType, C>, "route"> & { group: Group },
  context: C,
  raw: unknown,
): Promise<unknown> {
  requireAllowed(context.actor, target.group, target.effect);
  return target.handler(context, parseInput(target.input, raw));
}

export const Nothing = z.object({});
