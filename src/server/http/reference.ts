import { html, raw } from "hono/html";
import type { Described, OpenApi } from "./openapi.ts";
import type { JsonSchema } from "./schemas.ts";

type Html = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e4e4e8, #303238); --muted: light-dark(#62656e, #9da1aa); --accent: light-dark(#4f55d6, #989ef9) }
body { margin: 0; display: flex; font: 14px/1.55 system-ui, sans-serif; background: light-dark(#fff, #17181b); color: light-dark(#1c1d21, #e9eaec) }
nav { position: sticky; top: 0; flex: none; box-sizing: border-box; width: 250px; height: 100vh; overflow: auto; padding: 8px 20px 24px; border-right: 1px solid var(--line) }
nav a { display: block; padding: 2px 0; color: var(--muted); text-decoration: none }
nav a:hover, main a, h3 b { color: var(--accent) }
nav p { margin: 16px 0 4px; font-weight: 600; text-transform: capitalize }
main { min-width: 0; max-width: 800px; padding: 16px 32px 64px; overflow-wrap: anywhere }
h2 { margin-top: 48px; text-transform: capitalize }
section { padding: 4px 0 16px; border-top: 1px solid var(--line) }
h3, code { font-family: ui-monospace, monospace; font-size: 13px }
h3 { font-size: 15px }
h4, summary { margin: 12px 0 4px; font-size: 13px; font-weight: 600 }
ul { margin: 0; padding-left: 16px; list-style: none; border-left: 1px solid var(--line) }
small { color: var(--muted); font-size: 13px }
@media (max-width: 720px) { nav { display: none } main { padding: 16px } }`;

function typeOf(schema: JsonSchema): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `list of ${typeOf(schema.items as JsonSchema)}`;
  return [schema.type ?? "any"].flat().join(" | ");
}

function field(name: string, schema: JsonSchema, required: boolean): Html {
  const presence =
    schema.default !== undefined
      ? `, default ${JSON.stringify(schema.default)}`
      : required
        ? ""
        : ", optional";
  return html`<li><code>${name}</code> <small>${typeOf(schema)}${presence}</small> ${schema.description}${fields(schema)}</li>`;
}

function fields(schema: JsonSchema | undefined): Html | undefined {
  const object = (schema?.items as JsonSchema | undefined) ?? schema?.anyOf?.[0] ?? schema;
  const entries = Object.entries((object?.properties ?? {}) as Record<string, JsonSchema>);
  if (entries.length === 0) return undefined;
  return html`<ul>${entries.map(([name, inner]) => field(name, inner, object?.required?.includes(name) ?? false))}</ul>`;
}

function callers({ security }: Described): string {
  if (security.some((scheme) => scheme.participant)) return "Needs a participant's token.";
  const scopes = security.find((scheme) => scheme.key)?.key;
  if (!scopes) return security.length > 0 ? "Needs a session." : "Needs no sign-in.";
  return scopes.length > 0
    ? `Needs a session, or a key with ${scopes.join(" and ")}.`
    : "Needs a session or any key.";
}

function section(method: string, path: string, operation: Described): Html {
  const [[bodyType, body] = []] = Object.entries(operation.requestBody?.content ?? {});
  const [[status, response] = []] = Object.entries(operation.responses);
  const [[answerType, answer] = []] = Object.entries(response?.content ?? {});
  const query = operation.parameters.filter((parameter) => parameter.in === "query");
  return html`<section id="${operation.operationId}">
    <h3><b>${method.toUpperCase()}</b> ${path}</h3>
    <p>${operation.description} <small>${callers(operation)}</small></p>
    ${query.length > 0 ? html`<h4>Query</h4><ul>${query.map(({ name, schema, required }) => field(name, schema, required))}</ul>` : ""}
    ${body ? html`<h4>Body <small>${bodyType}</small></h4>${fields(body.schema)}` : ""}
    <details><summary>Answer <small>${status}, ${answerType}</small></summary>${fields(answer?.schema) ?? "No fields."}</details>
  </section>`;
}

/** The API reference, drawn from the OpenAPI document. It needs no script and nothing from another host. */
export function referencePage({ paths, info }: OpenApi): Html {
  const groups = new Map<string, { id: string; body: Html }[]>();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const [group = ""] = operation.tags;
      groups.set(group, [
        ...(groups.get(group) ?? []),
        { id: operation.operationId, body: section(method, path, operation) },
      ]);
    }
  }
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <title>Coterie API</title><style>${raw(STYLE)}</style>
    <nav aria-label="Operations">${[...groups].map(([group, items]) => html`<p>${group}</p>${items.map(({ id }) => html`<a href="#${id}">${id}</a>`)}`)}</nav>
    <main><h1>Coterie API <small>${info.version}</small></h1>
      <p>Make a key in <a href="/settings/keys">Settings</a> and send it as <code>Authorization: Bearer KEY</code>.
      Errors are <code>{"error": {"code", "message"}}</code>, and what you may not see is 404.
      The same content, for programs: <a href="/api/openapi.json">openapi.json</a>.</p>
      ${[...groups].map(([group, items]) => html`<h2>${group}</h2>${items.map((item) => item.body)}`)}
    </main></html>`;
}
