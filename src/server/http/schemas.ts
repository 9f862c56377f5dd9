import { z } from "zod";
import type { Operation } from "../features/operation.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function jsonSchema(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

export interface Shape {
  method: string;
  path: string;
  pathFields: string[];
  /** Whether the other fields come in a JSON body, and not in the query. */
  json: boolean;
}

export function shapeOf({ route, body }: Operation): Shape {
  const [method = "", path = ""] = route.split(" ");
  const pathFields = [...path.matchAll(/\{(\w+)\}/g)].flatMap((match) => match[1] ?? []);
  return { method, path, pathFields, json: method.startsWith("P") && body !== "bytes" };
}
