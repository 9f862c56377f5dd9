import { scopesNeeded } from "../access/actor.ts";
import type { Operation } from "../features/operation.ts";
import { VERSION } from "../platform/version.ts";
import { SESSION_COOKIE } from "./caller.ts";
import { type JsonSchema, jsonSchema, shapeOf } from "./schemas.ts";

type Content = Record<string, { schema: JsonSchema }>;

export interface Described {
  operationId: string;
  description: string;
  tags: string[];
  security: Record<string, string[]>[];
  parameters: { name: string; in: "path" | "query"; required: boolean; schema: JsonSchema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface OpenApi {
  openapi: string;
  info: { title: string; version: string };
  paths: Record<string, Record<string, Described>>;
  components: object;
}

const TEXT: JsonSchema = { type: "string" };
const ERROR: JsonSchema = {
  type: "object",
  required: ["error"],
  properties: {
    error: { type: "object", required: ["code", "message"], properties: { code: TEXT, message: TEXT } },
  },
};

function securityOf({ group, effect }: Operation): Described["security"] {
  if (group === "public") return [];
  if (group === "participant") return [{ participant: [] }];
  const scopes = scopesNeeded(group, effect);
  return scopes ? [{ session: [] }, { key: scopes }] : [{ session: [] }];
}

/** Paths call their own resource's id `id`; inputs say which kind it is, since tools have no path. */
const published = (path: string): string => path.replace(/^(\/api\/(?!workspace\/)\w+\/)\{\w+Id\}/, "$1{id}");

function describe(target: Operation): Described {
  const { path, pathFields, json } = shapeOf(target);
  const { properties = {}, required = [] } = jsonSchema(target.input, "input");
  const fields = Object.entries(properties as Record<string, JsonSchema>);
  const rest = fields.filter(([name]) => !pathFields.includes(name));
  const parameters = (json ? fields.filter(([name]) => pathFields.includes(name)) : fields).map(
    ([name, schema]) => {
      const inPath = pathFields.includes(name);
      const renamed = inPath && !published(path).includes(`{${name}}`);
      return {
        name: renamed ? "id" : name,
        in: inPath ? ("path" as const) : ("query" as const),
        required: inPath || required.includes(name),
        schema,
      };
    },
  );
  const body: JsonSchema = {
    type: "object",
    properties: Object.fromEntries(rest),
    required: required.filter((name) => !pathFields.includes(name)),
  };
  const mediaType = target.output.meta()?.mediaType;
  const content: Content =
    typeof mediaType === "string"
      ? { [mediaType]: { schema: TEXT } }
      : { "application/json": { schema: jsonSchema(target.output, "output") } };
  return {
    operationId: target.name,
    description: target.description,
    tags: [target.group],
    security: securityOf(target),
    parameters,
    ...(json && rest.length > 0 && { requestBody: { content: { "application/json": { schema: body } } } }),
    ...(target.body === "bytes" && {
      requestBody: { content: { "application/octet-stream": { schema: TEXT } } },
    }),
    responses: {
      [target.status ?? 200]: { description: "Done.", ...(target.status !== 204 && { content }) },
      default: {
        description: "Refused.",
        content: { "application/json": { schema: { $ref: "#/components/schemas/Error" } } },
      },
    },
  };
}

export function openApi(operations: readonly Operation[]): OpenApi {
  const paths: OpenApi["paths"] = {};
  for (const target of operations) {
    const { method, path } = shapeOf(target);
    paths[published(path)] = { ...paths[published(path)], [method.toLowerCase()]: describe(target) };
  }
  const securitySchemes = {
    session: { type: "apiKey", in: "cookie", name: SESSION_COOKIE },
    key: { type: "http", scheme: "bearer" },
    participant: { type: "http", scheme: "bearer" },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Coterie", version: VERSION },
    paths,
    components: { securitySchemes, schemas: { Error: ERROR } },
  };
}
