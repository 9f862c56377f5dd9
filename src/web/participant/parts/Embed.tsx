import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { persistently } from "../../../shared/studies/participant.ts";
import { EMBED_PATH, type Shown } from "../../../shared/studies/participation.ts";
import { useVisit } from "../context.ts";
import { PROBLEM } from "../styles.ts";

/** What an embed posts is its own business: only what JSON can hold is passed on. */
function asData(value: unknown): Record<string, unknown> {
  const plain: unknown = JSON.parse(JSON.stringify(value ?? {}));
  return typeof plain === "object" && plain !== null && !Array.isArray(plain)
    ? { ...plain }
    : { value: plain };
}

/** The study's own HTML, in a frame that has no origin and no network. */
export function Embed({ id: componentId, props: { state, height, missing } }: Shown<"html">): ReactNode {
  const { me, move, report } = useVisit();
  const frame = useRef<HTMLIFrameElement>(null);
  const [loaded, setLoaded] = useState(false);
  const post = (message: object): void => frame.current?.contentWindow?.postMessage(message, "*");

  const hear = useEffectEvent(async ({ source, data: message }: MessageEvent): Promise<void> => {
    if (source !== frame.current?.contentWindow) return;
    const { type, name, data } = message ?? {};
    if (type === "coterie:empty") {
      const answer = await persistently(() => me.api("GET /api/participant/html", { componentId })).catch(
        () => undefined,
      );
      if (answer) post({ type: "coterie:html", html: answer.html });
    } else if (type === "coterie:loaded") {
      post({ type: "pairit:init", state });
      setLoaded(true);
      report({ type: "event", componentId, hook: "onLoad" });
    } else if (type === "pairit:setState") report({ type: "set_state", componentId, updates: asData(data) });
    else if (type === "pairit:event")
      report({ type: "event", componentId, hook: String(name), data: asData(data) });
    else if (type === "pairit:done") move({ type: "done", componentId });
  });
  useEffect(() => {
    addEventListener("message", hear);
    return () => removeEventListener("message", hear);
  }, []);

  const json = JSON.stringify(state);
  const told = useRef(json);
  useEffect(() => {
    if (loaded && told.current !== json) post({ type: "pairit:state", state });
    told.current = json;
  });

  return (
    <div data-wrong={missing || undefined} className="flex flex-col gap-2">
      <iframe
        ref={frame}
        title="Task"
        src={EMBED_PATH}
        sandbox="allow-scripts"
        style={{ height }}
        className="scheme-light w-full rounded-lg border bg-white"
      />
      {missing && <p className={PROBLEM}>Complete this task before you go on.</p>}
    </div>
  );
}
