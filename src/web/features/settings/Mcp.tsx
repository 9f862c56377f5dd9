import { type ReactNode, useState } from "react";
import { Button } from "../../ui/Button.tsx";
import { Field, Input } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Section } from "../../ui/Section.tsx";
import { CopyButton } from "../chat/CopyButton.tsx";
import { createKey, ScopeFields } from "./ApiKeys.tsx";

const servers = (coterie: object): string => JSON.stringify({ mcpServers: { coterie } }, null, 2);

const CLIENTS: { label: string; hint: string; text(url: string, key: string): string }[] = [
  {
    label: "HTTP",
    hint: "For clients that connect to an address. Add it to the client's MCP settings.",
    text: (url, key) =>
      servers({ type: "http", url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } }),
  },
  {
    label: "stdio",
    hint: "For clients that start a program. The coterie command has to be installed on that computer.",
    text: (url, key) =>
      servers({ command: "coterie", args: ["mcp"], env: { COTERIE_URL: url, COTERIE_KEY: key } }),
  },
];

export function Mcp(): ReactNode {
  const [key, setKey] = useState<string>();
  return (
    <>
      <Section
        title="Connect an MCP client"
        description="An assistant or editor that speaks MCP gets the tools that agents here have. It acts as you, within its key's scopes."
      >
        {key ? (
          <div
            role="status"
            className="flex items-center justify-between gap-3 rounded-lg bg-success-soft px-3 py-2"
          >
            Your new key is in the configurations below. Copy one now: the key is shown only this once.
            <Button size="sm" onClick={() => setKey(undefined)}>
              Done
            </Button>
          </div>
        ) : (
          <Form action="Create key" onSubmit={(field) => createKey(field).then(setKey)}>
            <Field label="Key name" className="max-w-sm">
              <Input name="name" defaultValue="MCP client" autoComplete="off" required />
            </Field>
            <ScopeFields initial={["read", "write"]} />
          </Form>
        )}
      </Section>
      {CLIENTS.map(({ label, hint, text }) => {
        const configuration = text(location.origin, key ?? "YOUR_KEY");
        return (
          <Section key={label} title={label} description={hint}>
            <div className="flex items-start gap-2 rounded-lg border bg-subtle p-3">
              <pre className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap font-mono text-xs">
                {configuration}
              </pre>
              <CopyButton label={`Copy the ${label} configuration`} text={() => configuration} />
            </div>
          </Section>
        );
      })}
    </>
  );
}
