import { isRecord } from "../state.ts";
import type { Json, State } from "../study.ts";

/**
 * A JSON Schema that also knows the type of what it accepts. Its functions are for lint and the editor,
 * and fall away when it is written as JSON.
 */
export interface Shape<T = unknown> {
  type?: "string" | "number" | "integer" | "boolean" | "array" | "object";
  description?: string;
  default?: Json;
  deprecated?: boolean;
  enum?: readonly string[];
  minimum?: number;
  minLength?: number;
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | false;
  anyOf?: Shape[];
  /** The usual spelling of a value of `enum`, or of a key. */
  respell?(text: string): string;
  /** Stands in for a key with nothing after it, which otherwise counts as absent. */
  blank?(): T;
  /** Stands in, with a warning, for a value outside `enum`. */
  fallback?(): T | undefined;
}

export type Infer<S> = S extends Shape<infer T> ? T : never;
type Fields = Record<string, Shape>;
type Sure<F extends Fields, R> = R | { [K in keyof F]: F[K] extends { default: Json } ? K : never }[keyof F];
type Filled<F extends Fields, R> = { [K in keyof F & Sure<F, R>]: Infer<F[K]> } & {
  [K in Exclude<keyof F, Sure<F, R>>]?: Infer<F[K]>;
};

export const text = (description?: string): Shape<string> => ({ type: "string", description });
export const name = (description: string): Shape<string> => ({ ...text(description), minLength: 1 });
export const flag = (description: string): Shape<boolean> => ({ type: "boolean", description });
export const number = (description: string, minimum?: number): Shape<number> => ({
  type: "number",
  description,
  minimum,
});
export const whole = (description: string, minimum: number): Shape<number> => ({
  ...number(description, minimum),
  type: "integer",
});
export const oneOf = <const V extends string>(values: readonly V[], description?: string): Shape<V> => ({
  type: "string",
  enum: values,
  description,
});
export const list = <T>(items: Shape<T>, description?: string): Shape<T[]> => ({
  type: "array",
  items,
  description,
});
export const mapOf = <T>(values: Shape<T>, description?: string): Shape<Record<string, T>> => ({
  type: "object",
  additionalProperties: values,
  description,
});
/** Taken as it is written. */
export const anyMap = (description: string): Shape<State> => ({ type: "object", description });
export const either = <S extends Shape[]>(
  options: [...S],
  description?: string,
): Shape<Infer<S[number]>> => ({
  anyOf: options.flatMap((option) => option.anyOf ?? option),
  description,
});
export const object = <F extends Fields, R extends keyof F & string = never>(
  properties: F,
  required: R[] = [],
  description?: string,
): Shape<Filled<F, NoInfer<R>>> => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
  description,
});

export const withDefault = <T>(shape: Shape<T>, value: NoInfer<T> & Json): Shape<T> & { default: Json } => ({
  ...shape,
  default: value,
});
/** Accepted, but not offered. */
export const older = <T>(shape: Shape<T>, instead: string): Shape<T> => ({
  ...shape,
  deprecated: true,
  description: `Another name for ${instead}.`,
});
/** For a choice of looks, where a wrong value does no harm. */
export const lenient = <T>(shape: Shape<T>): Shape<T> => ({ ...shape, fallback: () => undefined });

/** The shape of one key of a map; undefined for an unknown one. */
export function shapeOfKey({ properties = {}, additionalProperties }: Shape, key: string): Shape | undefined {
  return Object.hasOwn(properties, key) ? properties[key] : additionalProperties || undefined;
}

/** The options of a shape that take this kind of value: a list, a map or a plain one. */
export function optionsFor(shape: Shape, value: Json): Shape[] {
  const kind = Array.isArray(value) ? "array" : isRecord(value) ? "object" : undefined;
  return (shape.anyOf ?? [shape]).filter(({ type }) =>
    kind ? type === kind : type !== "array" && type !== "object",
  );
}

/** Several maps are told apart by their `type`. */
export const tagOf = (option: Shape): string | undefined => option.properties?.type?.enum?.[0];
