import mermaid from "mermaid";
import { type ReactNode, use } from "react";

const dark = matchMedia("(prefers-color-scheme: dark)").matches;
mermaid.initialize({
  startOnLoad: false,
  securityLevel: "strict",
  suppressErrorRendering: true,
  theme: dark ? "dark" : "neutral",
});

const drawings = new Map<string, Promise<{ svg: string }>>();

export default function Diagram({ source }: { source: string }): ReactNode {
  const drawing = drawings.get(source) ?? mermaid.render(`diagram-${drawings.size}`, source);
  drawings.set(source, drawing);
  // A diagram's own accTitle wins over this label. Mermaid's strict level has sanitized what it drew.
  const html = { __html: use(drawing).svg.replace("<svg ", '<svg aria-label="Diagram" ') };
  return <div className="my-4 flex justify-center" dangerouslySetInnerHTML={html} />;
}
